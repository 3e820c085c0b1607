"""The words that a heading calls for, learned from a corpus of worded tables."""
