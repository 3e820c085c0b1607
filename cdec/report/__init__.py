"""Pages and tables for people. Internal."""
