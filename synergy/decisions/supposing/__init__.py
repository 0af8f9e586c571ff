"""A run's hypotheses and verdict, derived again under what a user supposes."""
