"""The rule-based verifier: matching, word lists and corpus counts."""
