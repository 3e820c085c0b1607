"""The commands. Internal: the flags are the interface."""
