"""The team against single-model baselines: suites, systems, scoring and statistics."""
