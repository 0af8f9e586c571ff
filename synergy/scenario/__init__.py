"""A scenario: loaded, checked, its code found, and turned into the first event of a run."""
