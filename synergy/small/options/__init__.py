"""Options and arms on a small model: the encoders read what is said of each, and code decides."""
