"""Anyone's document, checked claim by claim against other documents and tables."""
