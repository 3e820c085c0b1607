"""Models that start from T5, BART or BERT."""
