"""What exists only because a model is small. Only `api` imports it."""
