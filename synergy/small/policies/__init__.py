"""A compiled rulebook put to use by a model that could not have written it."""
