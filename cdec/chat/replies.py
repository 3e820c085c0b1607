"""Telling what a chat model says from the marks that frame its turns."""

import re

# A server would read these as its chat template's own tokens.
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]+\])")
_REASONING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)


def without_reasoning(reply: str) -> str:
    """Return what follows a model's reasoning; nothing, if it is still reasoning at the end.

    Only the last tag counts, since a chat template may have put the opening one in the prompt.
    """
    *before, rest = _REASONING_TAG.split(reply)
    return "" if before and before[-1] != "/" else rest


def inert(text: str) -> str:
    """Break up anything in a user's text that a model would read as a control token."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)
