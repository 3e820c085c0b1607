"""Asking a server that speaks the OpenAI chat protocol."""
