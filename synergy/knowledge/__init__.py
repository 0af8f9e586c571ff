"""The claim graph, the questions that it answers, and the check of prose against sources."""
