"""Train three small models on synthetic biographies, and count their unsupported claims."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from cdec.api.generator import load
from cdec.corpus.building import BuildOptions, build_corpus
from cdec.errors import CdecError
from cdec.experiments.synthetic import facts_stated, unsupported_claims, write_biographies
from cdec.report.outputs import as_line
from cdec.verify.loading import MATCHING

# The flags of `cdec-train` for each system. The demo downloads nothing, so it only matches values.
_SYSTEMS = {
    "baseline": ["--arch", "pointer_generator"],
    "confident": ["--arch", "confident_pointer_generator"],
    "faithful": ["--arch", "pointer_generator", "--faithful", "--verifier", MATCHING],
}
_VALID_RECORDS, _TEST_RECORDS = 50, 200


def run_demo(folder: Path, *, records: int, updates: int, seed: int) -> dict[str, Any]:
    """Write the corpus, models and outputs to `folder`; return the test tables and the results."""
    if folder.exists() and any(folder.iterdir()):
        raise CdecError(f"{folder}: is not empty; choose another --dir")
    folder.mkdir(parents=True, exist_ok=True)
    sizes = {"train": records, "valid": _VALID_RECORDS, "test": _TEST_RECORDS}
    rows = {
        name: write_biographies(folder / f"{name}.jsonl", size, 3 * seed + i)
        for i, (name, size) in enumerate(sizes.items())
    }
    inputs = {name: str(folder / f"{name}.jsonl") for name in sizes}
    build_corpus(inputs, folder / "data", BuildOptions())
    _train(folder, updates, seed)
    tables = [row["table"] for row in rows["test"]]
    systems = {name: _evaluate(folder, name, tables) for name in _SYSTEMS}
    return {"tables": tables, "systems": systems}


def _train(folder: Path, updates: int, seed: int) -> None:
    """Train all systems at once, on one thread each: models this small gain nothing from more."""
    flags = ["--encoder-embed-dim", "64", "--lr", "0.01", "--seed", str(seed), "--cpu"]
    flags += ["--max-update", str(updates), "--total-num-update", str(updates)]
    flags += ["--disable-validation"]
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


def _evaluate(folder: Path, name: str, tables: list[dict[str, str]]) -> dict[str, Any]:
    """Generate with one system, save its `jsonl`, and count its claims and facts."""
    model = load(folder / name / "model")
    results = model.generate(tables, faithful=name == "faithful", verifier=MATCHING)
    lines = "".join(json.dumps(as_line(result)) + "\n" for result in results)
    (folder / f"{name}.jsonl").write_text(lines, encoding="utf-8")
    texts = [result.text for result in results]
    return {
        "texts": texts,
        "claims": [
            unsupported_claims(table, (token.token for token in result.tokens))
            for table, result in zip(tables, results, strict=True)
        ],
        "facts_stated": sum(map(facts_stated, tables, texts)) / sum(map(len, tables)),
        "checked": sum(result.status == "checked" for result in results),
    }
