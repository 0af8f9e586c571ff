"""The only way to a model: structured calls, retries, budgets, the local engine, the embedder."""
