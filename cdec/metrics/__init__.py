"""BLEU, PARENT and significance tests."""
