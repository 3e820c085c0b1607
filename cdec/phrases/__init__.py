"""Word alignment, phrase tables, and a phrase-based decoder."""
