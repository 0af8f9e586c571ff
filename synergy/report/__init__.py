"""A journal turned into a result, a Markdown report and an HTML page."""
