"""Sentences to a small typed logic, that logic to ASP, and clingo's results to proofs."""
