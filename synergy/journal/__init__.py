"""The run log. It is the truth: the graph, the terminal and the report are all read from it."""
