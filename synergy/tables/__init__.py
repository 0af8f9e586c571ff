"""Questions about a table, as typed queries that code runs. No model writes SQL or a figure."""
