"""No value may drive a terminal, in any output or message."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.conftest import STORED

EVIL = "Bo\x1b]0;title\x07\x1b[2J\x9b1m\u202eLee"
SHOWN = r"\x1b"
OUR_COLOURS = re.compile(r"\x1b\[(0|1;32|3;32|3;33|4;33|9;31|1;4;31)m")
DRIVING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
GENERATE, AUDIT = "generate --wording w.toml", "audit --verifier matching"


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    Path("w.toml").write_text('[fields]\nmood = "It is {value}."\n')
    row = {"id": EVIL, "name": EVIL, "mood": EVIL, EVIL: "x", "text": f"{EVIL} has 7\x1b[2J cats."}
    Path("in.jsonl").write_text(json.dumps(row))

    def run(line, terminal=True, no_color="", fails=None):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        monkeypatch.setenv("NO_COLOR", no_color)
        return cli(*line.split(" "), "--input", "in.jsonl", fails=fails)

    return run


@pytest.mark.parametrize("no_color", ["", "1"])
@pytest.mark.parametrize(
    "line",
    [
        GENERATE,
        f"{GENERATE} --output-format csv",
        f"{GENERATE} --output-format fairseq",
        f"{GENERATE} --faithful --verifier matching",
        f"generate --path {STORED / 'model'}",
        AUDIT,
        f"{AUDIT} --summary",
    ],
)
def test_a_terminal_shows_them_as_text(run, line, no_color):
    result = run(line, no_color=no_color)
    printed = OUR_COLOURS.sub("", result.out.replace("\r\n", "\n")) + result.err
    assert not DRIVING.search(printed)
    assert SHOWN in printed


@pytest.mark.parametrize("line", [GENERATE, AUDIT])
def test_jsonl_on_a_terminal_still_holds_the_value(run, line):
    out = run(f"{line} --output-format jsonl").out
    assert not DRIVING.search(out)
    assert json.loads(out)["id"] == EVIL


def test_a_pipe_gets_the_value_as_it_is(run):
    assert EVIL in run(f"{GENERATE} --output-format csv", terminal=False).out


def test_an_error_shows_them_as_text(run):
    for flags in ("--id-field absent", f"--{EVIL}"):
        assert not DRIVING.search(run(f"{GENERATE} {flags}", fails=SHOWN).err)


def test_a_workbook_is_not_sent_to_a_terminal(run):
    run(f"{GENERATE} --output-format xlsx", fails="give --output FILE.xlsx")
