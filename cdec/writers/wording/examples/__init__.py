"""Learning a template from a few descriptions that a user wrote of their own rows."""
