"""Checked text: what `--faithful` learns, trains on, allows and accepts. Internal; no torch."""
