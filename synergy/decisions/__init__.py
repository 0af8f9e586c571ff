"""Verdicts on experiments, and hypotheses tested on findings."""
