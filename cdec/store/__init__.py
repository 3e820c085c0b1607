"""Writing and reading trained models. Internal."""
