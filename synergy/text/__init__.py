"""English text without a model: the sentence splitter, the tokeniser and the reader of numbers."""
