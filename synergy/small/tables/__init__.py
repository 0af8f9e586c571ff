"""Questions on a table, read by their words. A small model cannot be trusted to write a query."""
