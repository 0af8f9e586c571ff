"""A run at work. `graph.py` is the loop, and `context.py` what its steps share."""
