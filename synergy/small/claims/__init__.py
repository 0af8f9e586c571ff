"""Claims, corrections and targets judged by their wording, with no chat model."""
