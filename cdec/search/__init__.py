"""The one beam search. Internal."""
