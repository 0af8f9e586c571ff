"""A scenario, its boss, the briefings, and the LangGraph graph that runs them."""
