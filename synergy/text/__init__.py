"""Cheap, exact checks on English text: sentences, words and figures. No model is involved."""
