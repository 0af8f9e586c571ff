"""Claims checked against the sources that they cite."""
