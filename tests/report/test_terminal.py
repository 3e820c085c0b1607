import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdec.report.terminal import coloured, wants_colour

from .lines import audited, generated


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "no_color", "term", "wanted"),
    [
        (Terminal, "", "xterm", True),
        (Terminal, "1", "xterm", False),
        (Terminal, "", "dumb", False),
        (io.StringIO, "", "xterm", False),
    ],
)
def test_only_a_willing_terminal_gets_colour(monkeypatch, stream, no_color, term, wanted):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", term)
    assert wants_colour(stream()) is wanted


def test_generated_words():
    words = [("Ada", 0.9, "name", 0), ("sang", 0.3), ("well", 0.1), (".", 0.9)]
    assert coloured(generated("Ada sang.", words, threshold=0.125)) == (
        "\x1b[1;32mAda\x1b[0m \x1b[3;33msang\x1b[0m \x1b[9;31m[well]\x1b[0m."
    )


def test_audited_words():
    line = audited("Ada sang.", [("Ada", 1, "name", 0), ("sang", 0), (".", 1)], 0.5)
    assert coloured(line) == "\x1b[1;32mAda\x1b[0m \x1b[1;4;31msang\x1b[0m."


def test_an_inferred_word_and_an_unverified_one_have_styles_of_their_own():
    line = audited("Ada sang.", [("Ada", 1, "name", 0), ("sang", 0.4), (".", 1)], 0.7)
    line["tokens"][0]["code"], line["tokens"][1]["code"] = "inferred", "unverified"
    assert coloured(line) == "\x1b[3;32mAda\x1b[0m \x1b[4;33msang\x1b[0m."


@given(st.lists(st.text("a[m \x1b\x07\x9b\r\n\x00\x7f\u202e\u2028"), max_size=4), st.floats(0, 1))
def test_no_control_character_of_the_text_gets_through(tokens, value):
    line = generated(" ".join(tokens), [(token, value) for token in tokens], threshold=0.2)
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured(line)).isprintable()
