"""Binarised data: making it and reading it. Internal."""
