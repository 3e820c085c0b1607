"""The public functions and classes of `cdec`: the commands' work, on Python objects."""
