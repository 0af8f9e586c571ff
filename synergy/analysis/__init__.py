"""Tables in DuckDB, and the findings that code makes from them."""
