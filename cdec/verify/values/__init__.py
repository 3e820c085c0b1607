"""Amounts, dates and names, read exactly from a text or a value."""
