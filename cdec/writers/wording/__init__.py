"""A wording: one sentence pattern for each field, and the writer that joins them into texts."""
