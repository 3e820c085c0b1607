"""Judging a text against its record. Internal: these names may change in any release.

An `Auditor` runs one or more `Verifier`s and combines their findings into a `Verdict`.
Importing this package loads neither torch nor transformers.
"""
