"""The boss: the agenda, routing, disputes, the decision, approvals and what it writes."""
