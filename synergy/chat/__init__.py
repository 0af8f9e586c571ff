"""Talking to a run: a sentence becomes a speech act, and the reply comes from real state."""
