"""Documents with character offsets, and words to ids and back. Internal: names may change."""
