"""`synergy serve`: the console, the JSON API and the OpenAI routes. Parse, call, show."""
