"""Judging a text against its record. Internal: these names may change in any release.

A text is matched against its record once, as a `Pair`. A `Verifier` judges that, and `auditing`
turns its findings into a `Verdict`.
Importing this package loads neither torch nor transformers.
"""
