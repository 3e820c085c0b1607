"""Making training examples for the learned verifier."""
