"""The analyst's kit: each part returns findings with a chart."""
