"""BLEU, PARENT and significance. Internal."""
