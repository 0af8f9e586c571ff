"""What a person says in chat, read by English grammar and the encoders."""
