"""Rebuilding the paper's Tables 2 and 3. Internal."""
