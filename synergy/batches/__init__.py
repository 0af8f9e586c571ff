"""One team over many rows: the rows, what names their runs, their order and the table."""
