"""The RNN models as the paper has them, its variational objective, and its RNN baselines."""
