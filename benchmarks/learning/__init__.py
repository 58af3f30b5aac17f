"""What a language model learns from conversations, and how it judges pairs."""
