"""The shapes of the commands' outputs: each must match its file in `outputs/`.

After a change that is meant, record them again, read `git diff`, and explain it in the commit:

    CDEC_RECORD=1 pytest tests/golden

Decimal numbers may differ by `TOLERANCE`, since float32 sums depend on the CPU and the number of
threads. Everything else must be equal. Recording rewrites only the files that do not match.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TOLERANCE = 0.0015  # a number printed with three decimals may round the other way
DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?|-?\d+e-\d+)")

PEOPLE, JSONL, CSV = "--input people.jsonl", "--output-format jsonl", "--output-format csv"
MODEL, MATCHING = "--path stored/v1/model", "--verifier matching"

PRINTED = {
    "generate-jsonl": f"generate {MODEL} --input people.csv {JSONL} --threshold 0.125",
    "generate-fairseq": f"generate stored/v1/data {MODEL} --nbest 2",
    "faithful-csv": f"generate --wording people.toml --input people.csv --faithful {CSV}",
    "audit-text": "audit --input lamps.csv",
    "audit-jsonl": f"audit --input mixed.jsonl --hyp mixed.hyp {MATCHING} {JSONL}",
    "audit-summary": f"audit --input mixed.jsonl --hyp mixed.hyp {MATCHING} --summary",
    "score-table": f"score {PEOPLE} --hyp people.hyp --hyp people.ref {MATCHING}",
    "phrases-lookup": "phrases lookup --path stored/phrases-v1/text 'miu roa'",
}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run a command line in a copy of `inputs/`, and return its standard output."""
    shutil.copytree(HERE / "inputs", tmp_path, dirs_exist_ok=True)
    (tmp_path / "stored").symlink_to(HERE.parent / "stored")
    monkeypatch.chdir(tmp_path)

    return lambda line: cli(*shlex.split(line)).out


def matches(actual, expected):
    # Splitting on a group leaves the numbers at the odd positions.
    ours, theirs = DECIMAL.split(actual), DECIMAL.split(expected)
    numbers = zip(ours[1::2], theirs[1::2], strict=True)
    return ours[::2] == theirs[::2] and all(
        abs(float(a) - float(b)) <= TOLERANCE for a, b in numbers
    )


def test_only_small_differences_in_decimals_are_tolerated():
    assert matches("p 0.2501 of 3, 9e-05", "p 0.25 of 3, 0.0001")
    assert not matches("p 0.26 of 3", "p 0.25 of 3")
    assert not matches("p 0.25 of 4", "p 0.25 of 3")
    assert not matches("p 0.25", "p 0.25 0.25")


@pytest.mark.parametrize("name", PRINTED)
def test_printed_output(run, name):
    path, actual = HERE / "outputs" / f"{name}.txt", run(PRINTED[name])
    if name == "audit-text":  # the learned verifier's int8 sums differ between CPUs
        actual = DECIMAL.sub("#", actual)
    expected = path.read_bytes().decode() if path.exists() else ""
    assert actual
    if matches(actual, expected):
        return
    if os.environ.get("CDEC_RECORD"):
        path.write_bytes(actual.encode())
    else:
        assert actual == expected
