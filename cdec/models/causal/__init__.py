"""A pretrained causal language model, prompted and never trained."""
