"""cdec-demo: the baseline, the confident model and `--faithful` on a corpus with planted claims."""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cdec import demo_corpus
from cdec.errors import CdecError
from cdec.training_flags import RECOMMENDED

from . import common

logger = logging.getLogger("cdec")

_SYSTEMS = {
    "baseline": ["--arch", "pointer_generator"],
    "confident": ["--arch", "confident_pointer_generator"],
    "faithful": ["--arch", "pointer_generator", "--faithful"],
}
_TEST_RECORDS, _SHOWN = 200, 6


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-demo",
        "Train three small models on fictional biographies whose texts make unsupported claims,\n"
        "and count the claims that each repeats. Nothing is downloaded.",
    )
    parser.add_argument("--dir", type=Path, help="keep the corpus, models and outputs here")
    parser.add_argument("--records", type=common.positive, default=2000, help="to train on (2000)")
    parser.add_argument("--updates", type=common.positive, default=700, help="of each model (700)")
    parser.add_argument("--seed", type=int, default=1)
    return common.run(parser, _demo, argv)


def _demo(args: argparse.Namespace) -> None:
    from cdec.corpus.building import BuildOptions, build_corpus

    with ExitStack() as stack:
        folder = args.dir or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if folder.exists() and any(folder.iterdir()):
            raise CdecError(f"{folder}: is not empty; choose another --dir")
        folder.mkdir(parents=True, exist_ok=True)
        sizes = {"train": args.records, "valid": 50, "test": _TEST_RECORDS}
        rows = {
            name: demo_corpus.write_biographies(folder / f"{name}.jsonl", size, 3 * args.seed + i)
            for i, (name, size) in enumerate(sizes.items())
        }
        inputs = {name: str(folder / f"{name}.jsonl") for name in sizes}
        build_corpus(inputs, folder / "data", BuildOptions())
        _train(folder, args)
        _show([row["table"] for row in rows["test"]], _generate(folder, rows["test"]))


def _train(folder: Path, args: argparse.Namespace) -> None:
    """All at once, on a thread each: these models are too small to share one well."""
    updates = str(args.updates)
    flags = ["--encoder-embed-dim", "64", "--lr", "0.01", "--seed", str(args.seed), "--cpu"]
    flags += ["--max-update", updates, "--total-num-update", updates, "--disable-validation"]
    command = [sys.executable, "-m", "cdec_cli.train", str(folder / "data"), *flags]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    runs = [
        subprocess.Popen([*command, *own, "--save-dir", folder / name], env=environment)
        for name, own in _SYSTEMS.items()
    ]
    try:
        if any(run.wait() for run in runs):
            raise CdecError("training failed; see the message above")
    finally:
        for run in runs:
            run.kill()
            run.wait()


def _generate(folder: Path, rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    from cdec.api import load
    from cdec.report.outputs import as_line

    outputs = {}
    for name in _SYSTEMS:
        results = load(folder / name / "model").generate(rows, faithful=name == "faithful")
        outputs[name] = list(map(as_line, results))
        lines = "".join(json.dumps(line) + "\n" for line in outputs[name])
        (folder / f"{name}.jsonl").write_text(lines, encoding="utf-8")
    return outputs


def _show(tables: list[dict[str, str]], outputs: dict[str, list[dict[str, Any]]]) -> None:
    claims = {
        name: [
            demo_corpus.unsupported_claims(table, (token["token"] for token in line["tokens"]))
            for table, line in zip(tables, lines, strict=True)
        ]
        for name, lines in outputs.items()
    }
    for i, table in enumerate(tables[:_SHOWN]):
        print("\nrecord    ", " | ".join(f"{name}: {value}" for name, value in table.items()))
        for name, lines in outputs.items():
            mark = f"   <- unsupported: {', '.join(claims[name][i])}" if claims[name][i] else ""
            print(f"{name:10} {lines[i]['text']}{mark}")
    print(f"\nOn {len(tables)} unseen records:")
    print(f"{'':10} {'texts with an unsupported claim':>32} {'facts stated':>14}")
    for name, lines in outputs.items():
        unfaithful = sum(map(bool, claims[name])) / len(tables)
        stated = sum(map(demo_corpus.facts_stated, tables, (line["text"] for line in lines)))
        print(f"{name:10} {unfaithful:>32.1%} {stated / sum(map(len, tables)):>14.1%}")
    checked = sum(line["status"] == "checked" for line in outputs["faithful"])
    print(f"\n--faithful marked {checked} of its texts as checked. On your own records:")
    print(f"  cdec-train DATA --save-dir DIR {RECOMMENDED}")
    print("  cdec-generate --path DIR/model --input FILE --faithful")
