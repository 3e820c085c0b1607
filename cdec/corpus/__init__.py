"""Build and read binarised data."""
