"""The Python library: `load`, `audit`, `score` and `train`, which take Python objects."""
