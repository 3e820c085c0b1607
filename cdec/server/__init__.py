"""`cdec-serve`: generating and auditing over HTTP. It needs the `serve` extra."""
