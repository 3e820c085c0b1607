"""The sentence form of confident decoding, which skips phrases and keeps sentences whole.

docs/method.md defines it; equations S1 to S4 are that page's. Two more letters for shapes:
C cues, and W words that each cue predicts.
"""
