"""`cdec-reproduce`, for Tables 2 and 3 of the paper, and `cdec-demo`."""
