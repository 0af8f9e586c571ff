"""A policy compiled once into typed rules, and questions answered from them.

`written` is what a person or a model writes, and `book` the same once it is checked. `grounding`
applies it to a case, `answers` decides, and `review` looks for its faults. docs/policies.md has
the notation.
"""
