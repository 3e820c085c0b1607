"""Line breaks as words, so that a model can learn where its training texts have them."""

import re

from cdec.text.markup import without_markup

# Symbols that texts hardly use, and that every tokeniser here leaves whole.
LINE, PARAGRAPH = "↵", "⁋"
BREAKS = {LINE: "\n", PARAGRAPH: "\n\n"}  # each word with the white space that it stands for
_BREAK = re.compile(r"(?<!\s)\s*\n\s*")


def running_text(text: str) -> str:
    """Return a text as a model is to write it: with no markup, and with words for its breaks."""
    return with_break_words(without_markup(text))


def with_break_words(text: str) -> str:
    """Put a word in the place of each break between two lines or paragraphs."""
    return _BREAK.sub(_break_word, text.strip()) if "\n" in text else text


def on_one_line(text: str) -> str:
    """Put a space in the place of each break, for a format that has one line a record."""
    return _BREAK.sub(" ", text)


def _break_word(space: re.Match[str]) -> str:
    if space[0].count("\n") > 1:
        return f" {PARAGRAPH} "
    before, after = space.string[space.start() - 1], space.string[space.end()]
    is_wrapped = after.islower() and before not in ".!?:"
    return " " if is_wrapped else f" {LINE} "
