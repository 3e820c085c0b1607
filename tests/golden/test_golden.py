"""Each command's output on the samples in `inputs/` must match its file in `outputs/`.

The files record what cdec does, right or wrong, so that a change of behaviour shows as a diff.
After a change that is meant, record them again, read `git diff`, and explain it in the commit:

    CDEC_RECORD=1 pytest tests/golden

Decimal numbers may differ by `TOLERANCE`, since float32 sums depend on the CPU and the number of
threads. Everything else must be equal. Recording rewrites only the files that do not match.
"""

import csv
import hashlib
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.phrases.toy import write_bitext, write_cafes

HERE = Path(__file__).parent
TOLERANCE = 0.0015  # a number printed with three decimals may round the other way
DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?|-?\d+e-\d+)")

V1, V2 = "--path stored/v1/model", "--path stored/v2"
PEOPLE, MIXED = "--input people.jsonl", "--input mixed.jsonl"
JSONL, CSV = "--output-format jsonl", "--output-format csv"
SHORT = "--beam 2 --max-len-b 12"  # the models in stored/v2 are barely trained, and never stop
SYSTEMS = "--hyp people.hyp --hyp people.ref"

PRINTED = {
    "generate-text": f"generate {V1} {PEOPLE}",
    "generate-jsonl": f"generate {V1} {PEOPLE} {JSONL}",
    "generate-csv": f"generate {V1} --input people.csv {CSV}",
    "generate-nested": f"generate {V1} {MIXED} {JSONL}",
    "generate-nested-csv": f"generate {V1} {MIXED} {CSV}",
    "generate-nbest": f"generate {V1} --input people.csv --nbest 2 --output-format fairseq",
    "generate-threshold": f"generate {V1} {PEOPLE} --threshold 0.125 {JSONL}",
    "generate-split": f"generate stored/v1/data {V1}",
    "generate-checkpoint": "generate stored/v1/data --path stored/v1/checkpoint.pt --quiet",
    "generate-seq2seq": f"generate {V2}/confident_seq2seq {PEOPLE} {SHORT}",
    "faithful-jsonl": f"generate {V1} {PEOPLE} --faithful {JSONL}",
    "faithful-csv": f"generate {V1} --input people.csv --faithful {CSV}",
    "faithful-nested": f"generate {V1} {MIXED} --faithful {JSONL}",
    "faithful-split": f"generate stored/v1/data {V1} --faithful",
    "faithful-evidence": f"generate {V2}/structure_aware_seq2seq {PEOPLE} {SHORT} --faithful {CSV}",
    "faithful-seq2seq": f"generate {V2}/confident_seq2seq {PEOPLE} {SHORT} --faithful {CSV}",
    "audit-true-text": f"audit {MIXED}",
    "audit-true-jsonl": f"audit {MIXED} {JSONL}",
    "audit-false-text": f"audit {MIXED} --hyp mixed.hyp",
    "audit-false-jsonl": f"audit {MIXED} --hyp mixed.hyp {JSONL}",
    "audit-csv-input": "audit --input people.csv",
    "audit-summary": f"audit {MIXED} --hyp mixed.hyp --summary",
    "audit-model": f"audit {PEOPLE} --hyp people.hyp {V1} {JSONL}",
    "audit-corpus": f"audit {PEOPLE} --hyp people.hyp --trainpref stored/v1/data/train.jsonl",
    "audit-clean-people": f"audit {PEOPLE} --hyp people.hyp --output audit.txt --clean -",
    "audit-clean-mixed": f"audit {MIXED} --hyp mixed.hyp --output audit.txt --clean -",
    "score-table": f"score {PEOPLE} {SYSTEMS}",
    "score-json": f"score {MIXED} --hyp mixed.hyp --cased --lambda heuristic --json",
    "score-references": "score --ref people.ref --hyp people.hyp --json",
    "phrases-translate": "phrases translate --path stored/phrases-v1/text "
    "--input stored/phrases-v1/input.xx",
    "phrases-lookup": "phrases lookup --path stored/phrases-v1/text 'miu roa'",
    "phrases-lookup-records": "phrases lookup --path stored/phrases-v1/records",
}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run a command line in a copy of `inputs/`, and return its standard output."""
    shutil.copytree(HERE / "inputs", tmp_path, dirs_exist_ok=True)
    (tmp_path / "stored").symlink_to(HERE.parent / "stored")
    monkeypatch.chdir(tmp_path)

    def run(line):
        # The learned verifier's int8 sums differ between CPUs; tests/verify judges its verdicts.
        verified = line.startswith(("audit", "score")) or "--faithful" in line
        return cli(*shlex.split(line), *["--verifier", "matching"] * verified).out

    return run


def matches(actual, expected):
    # Splitting on a group leaves the numbers at the odd positions.
    ours, theirs = DECIMAL.split(actual), DECIMAL.split(expected)
    numbers = zip(ours[1::2], theirs[1::2], strict=True)
    return ours[::2] == theirs[::2] and all(
        abs(float(a) - float(b)) <= TOLERANCE for a, b in numbers
    )


def assert_golden(name, actual):
    path = HERE / "outputs" / f"{name}.txt"
    expected = path.read_bytes().decode() if path.exists() else ""
    assert actual
    if matches(actual, expected):
        return
    if os.environ.get("CDEC_RECORD"):
        path.write_bytes(actual.encode())
    else:
        assert actual == expected


def test_only_small_differences_in_decimals_are_tolerated():
    assert matches("p 0.2501 of 3, 9e-05", "p 0.25 of 3, 0.0001")
    assert not matches("p 0.26 of 3", "p 0.25 of 3")
    assert not matches("p 0.25 of 4", "p 0.25 of 3")
    assert not matches("p 0.25", "p 0.25 0.25")


@pytest.mark.parametrize("name", PRINTED)
def test_printed_output(run, name):
    assert_golden(name, run(PRINTED[name]))


@pytest.mark.parametrize("sample", ["people", "mixed"])
def test_preprocess(run, sample):
    splits = f"--trainpref {sample}.jsonl --validpref people.csv --testpref people.csv"
    output = run(f"preprocess {splits} --destdir data --workers 1")
    for path in sorted(Path("data").rglob("*.*")):
        data = path.read_bytes()
        content = hashlib.sha256(data).hexdigest() if path.suffix == ".bin" else data.decode()
        output += f"\n== {path.as_posix()}\n{content}"
    assert_golden(f"preprocess-{sample}", output)


def test_sweep(run):
    run(f"generate {V1} {PEOPLE} {JSONL} --output out.jsonl")
    sweep = f"sweep {PEOPLE} --hyp out.jsonl"
    assert_golden("sweep", run(sweep) + run(f"{sweep} --thresholds 0 0.125 0.5 --json"))


def test_rate(run):
    run(f"rate write {PEOPLE} {SYSTEMS} --destdir study --sample 5")
    sheet, key = (Path("study", name).read_text("utf-8-sig") for name in ("sheet.csv", "key.json"))
    assert_golden("rate-write", sheet + key)

    header, *rows = csv.reader(sheet.splitlines(keepends=True))
    for period in (2, 3):  # two raters who answer by rote
        with Path(f"rater{period}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            for i, row in enumerate(rows):
                answers = ("yes", 3, "fluent") if i % period else ("no", i % 3, "mostly")
                writer.writerow([*row[:4], *answers, ""])
    read = "rate read rater2.csv rater3.csv --key study"
    assert_golden("rate-read", run(read) + run(f"{read} --json"))


def test_phrases_from_parallel_text(run):
    write_bitext(Path("train"), 40)
    output = run("phrases train --trainpref train -s xx -t en --destdir table")
    output += run("phrases lookup --path table wof")
    output += run("phrases translate --path table --input stored/phrases-v1/input.xx")
    assert_golden("phrases-train-text", output)


def test_phrases_from_records(run):
    write_cafes(Path("cafes.jsonl"))
    output = run("phrases train --trainpref cafes.jsonl --destdir table")
    assert_golden("phrases-train-records", output + run("phrases lookup --path table"))
