"""Each member's beliefs as data, what rules derive from them, and questions about them."""
