"""Tables in CSV, workbooks and JSON: where each one lies, and the type of its columns."""
