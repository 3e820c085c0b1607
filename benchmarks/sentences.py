"""Measure the models that write whole sentences: `python -m benchmarks.sentences PART FOLDER`.

Each part trains its systems in FOLDER, unless they are there already, and keeps their outputs
there as jsonl. `--only` just trains some systems, so that two cores can share a part. A system's
CPU time means most if it was trained with nothing else running.
"""

import argparse
import json
import os
import re
import subprocess
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks import e2e_slots, harness, viggo_slots
from cdec.corpus.folder import Corpus
from cdec.experiments.rows import truncated
from cdec.store.checkpoint import load_checkpoint

_FILES = {
    "wikibio": ("train", "valid", "test"),
    "wikibio-de": ("train", "valid", "test"),
    "viggo": ("train.jsonl.gz", "valid.jsonl.gz", "test.jsonl.gz"),
    "e2e": ("trainset.csv", "devset.csv", "testset_w_refs.csv"),
}
_SMALL_BERT = "--encoder-layers 2 --freeze-layers 1"
_RNN = "--arch confident_pointer_generator"
_SHORT = f"{_RNN} --form paper --max-update 800 --total-num-update 800 --valid-records 200"
_FEW = "200-pairs"  # the first of WikiBio's, as a corpus and as the default trained on it
# For each system, its corpus and the flags of cdec-train.
SYSTEMS = {
    "default": ("wikibio", ""),
    _FEW: (_FEW, ""),
    "no-base-lm": ("wikibio", "--no-base-lm"),
    "no-variational": ("wikibio", "--no-variational"),
    "plain": ("wikibio", "--arch seq2seq --tune decoder --lr 6e-4"),
    "rnn": ("wikibio", _RNN),
    "viggo": ("viggo", ""),
    "e2e": ("e2e", ""),
    "rnn-viggo": ("viggo", _RNN),
    "rnn-e2e": ("e2e", _RNN),
    "bert-to-rnn": ("wikibio", f"--arch confident_bert_to_rnn {_SMALL_BERT} --valid-records 50"),
    "bert-to-bert": ("wikibio", f"--arch bert_to_bert {_SMALL_BERT} --decoder-layers 2 --lr 2e-4"),
    "german": ("wikibio-de", _SHORT),
    "german-no-base-lm": ("wikibio-de", f"{_SHORT} --no-base-lm"),
    "german-small-lambda": ("wikibio-de", f"{_SHORT} --score-lambda 0.015625"),
}


class Row(NamedTuple):
    system: str
    threshold: float = 0.0
    variant: str = ""  # a flag of cdec-generate, or `truncated` to the default's mean length

    def __str__(self) -> str:
        return "-".join(filter(None, [self.system, self.variant, f"{self.threshold:g}"]))


PARTS = {
    "wikibio": [
        *(Row("default", threshold) for threshold in (0, 0.125, 0.5)),
        Row("default", variant="faithful"),
        Row(_FEW, 0.125),
    ],
    "ablation": [
        Row("no-base-lm"),
        Row("default", variant="no-calibration"),
        Row("no-variational"),
        Row("plain"),
        Row("plain", variant="truncated"),
    ],
    "coverage": [Row("viggo"), Row("e2e")],
    "rnn": [Row("rnn", threshold) for threshold in (0, 0.125, 0.5)],
    "rnn-coverage": [Row(name, t) for name in ("rnn-viggo", "rnn-e2e") for t in (0, 0.125)],
    "bert": [Row("bert-to-bert"), Row("bert-to-rnn", 0.125)],
    "german": [Row(name) for name in SYSTEMS if name.startswith("german")],
}
_ENDS_TOO_SOON = re.compile(r"\b(?:a|an|the|is|was|and|of|in|for|as|who) ?[.!?]$")


def is_whole(text: str) -> bool:
    """A rough test for English biographies: a verb, paired brackets, and a proper end."""
    has_verb = re.search(r"\b(?:is|was|are|were|been|\w+ed)\b", text)
    ends = text.rstrip("\"'").endswith(tuple(".!?")) and not _ENDS_TOO_SOON.search(text)
    return bool(has_verb) and ends and text.count("(") == text.count(")")


def binarised(corpus: str, folder: Path) -> Path:
    if not (data := folder / f"{corpus}.data").exists():
        source = "wikibio" if corpus == _FEW else corpus
        files = (harness.DATA / source / name for name in _FILES[source])
        splits = dict(zip(("train", "valid", "test"), files, strict=True))
        if corpus == _FEW:
            for suffix in (".box", ".summary"):
                with splits["train"].with_suffix(suffix).open("rb") as lines:
                    (folder / _FEW).with_suffix(suffix).write_bytes(b"".join(islice(lines, 200)))
            splits["train"] = folder / _FEW
        prefixes = [f"--{split}pref={path}" for split, path in splits.items()]
        harness.output("cdec-preprocess", *prefixes, "--destdir", data)
    return data


def train(system: str, folder: Path) -> tuple[Path, Path]:
    """Return the system's binarised corpus and its best checkpoint."""
    corpus, flags = SYSTEMS[system]
    data, saved = binarised(corpus, folder), folder / "runs" / system
    if not (saved / "cost.json").exists():
        arguments = harness.command("cdec-train", data, "--save-dir", saved, *flags.split())
        _, status, usage = os.wait4(subprocess.Popen(arguments).pid, 0)
        if status:
            raise SystemExit(f"{system} was not trained")
        cost = {"cpu_minutes": sum(usage[:2]) / 60, "peak_gb": usage.ru_maxrss / 1e6}
        (saved / "cost.json").write_text(json.dumps(cost))
    return data, saved / "checkpoint_best.pt"


def written(row: Row, folder: Path) -> tuple[Path, list[str]]:
    """Return the file of the row's test texts, and the texts."""
    data, checkpoint = train(row.system, folder)
    path = folder / f"{row}.jsonl"
    if row.variant == "truncated":
        long, short = (written(Row(name), folder)[1] for name in (row.system, "default"))
        texts = truncated(long, short, "en")[0]
        lines = (json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts))
        path.write_text("".join(lines))
    elif not path.exists():
        flags = ["--threshold", row.threshold, "--output-format", "jsonl", "--output", path]
        flags += [f"--{row.variant}"] if row.variant else []
        harness.output("cdec-generate", data, "--path", checkpoint, *flags)
    return path, [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]


def measure(row: Row, folder: Path) -> dict[str, Any]:
    (data, checkpoint), (path, texts) = train(row.system, folder), written(row, folder)
    corpus, flags = SYSTEMS[row.system]
    scored = harness.output("cdec-score", "--input", data / "test.jsonl", "--hyp", path, "--json")
    (scores,) = json.loads(scored)["systems"]
    kappa = load_checkpoint(checkpoint).model.kappa
    figures = {"flags": flags, "empty": texts.count("")}
    figures |= {name: scores[name] for name in ("bleu", "parent", "length")}
    figures["kappa"] = None if kappa is None else kappa.item()
    figures |= json.loads(checkpoint.with_name("cost.json").read_text())
    tables = [dict(record.fields) for record in Corpus(data).split("test")]
    if corpus in ("wikibio", _FEW):
        figures["whole"] = 100 * fmean(map(is_whole, texts))
    elif corpus == "viggo":
        figures["stated"] = viggo_slots.stated_shares(tables, texts)
    elif corpus == "e2e":
        figures["errors"] = e2e_slots.shares(tables, texts)
        figures["yes_or_no"] = e2e_slots.yes_or_no_share(tables, texts)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.only:
        for system in args.only:
            train(system, args.folder)
        return
    results = {str(row): measure(row, args.folder) for row in PARTS[args.part]}
    harness.record(f"sentences-{args.part}", results)


if __name__ == "__main__":
    main()
