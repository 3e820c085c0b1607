"""Wording a table once, as a template, and filling that exactly for each row."""
