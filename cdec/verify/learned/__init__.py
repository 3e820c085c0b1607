"""The learned verifier: a pretrained encoder with an adapter, helped by exact matching."""
