"""Word alignment and phrase tables. Internal."""
