"""Confident decoding in whole sentences: weighing a text's claims, and leaving out the doubtful.

Training and `--threshold` leave phrases out in the same way. docs/method.md defines the method.
"""
