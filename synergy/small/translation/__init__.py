"""Sentences put into logic for a small model: code lists the readings, and the model chooses."""
