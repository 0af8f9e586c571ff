"""Runs and comparisons in the hands of workers, and the worker itself."""
