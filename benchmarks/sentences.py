"""Measure the default model, the sentence form: `python -m benchmarks.sentences PART FOLDER`.

Each part trains its systems in FOLDER, unless they are there already, and keeps their outputs
there as jsonl. `--only` just trains some systems, so that two cores can share a part.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import e2e_slots, harness, viggo_slots
from cdec.corpus.folder import Corpus
from cdec.store.checkpoint import load_checkpoint, training_figures

_FILES = {
    "wikibio": ("train", "valid", "test"),
    "wikibio-de": ("train", "valid", "test"),
    "viggo": ("train.jsonl.gz", "valid.jsonl.gz", "test.jsonl.gz"),
    "e2e": ("trainset.csv", "devset.csv", "testset_w_refs.csv"),
}
_SMALL_BERT = "--encoder-layers 2 --freeze-layers 1"
_SHORT = "--form paper --max-update 800 --total-num-update 800 --valid-records 200"
# For each system, its corpus and the flags of cdec-train.
SYSTEMS = {
    "default": ("wikibio", ""),
    "plain": ("wikibio", "--arch pointer_generator"),
    "paper": ("wikibio", "--form paper"),
    "paper-sharp": ("wikibio", "--rho 1 --score-lambda 0.015625"),
    "whole-texts": ("wikibio", "--variational-after 1000000"),
    "skip-words": ("wikibio", "--skip words"),
    "skip-nothing": ("wikibio", "--skip nothing"),
    "no-placeholder": ("wikibio", "--placeholder-below 0"),
    "no-warm-start": ("wikibio", "--variational-after 0"),
    "bert-to-rnn": ("wikibio", f"--arch confident_bert_to_rnn {_SMALL_BERT} --valid-records 50"),
    "bert-to-bert": ("wikibio", f"--arch bert_to_bert {_SMALL_BERT} --decoder-layers 2 --lr 2e-4"),
    "viggo": ("viggo", ""),
    "e2e": ("e2e", ""),
    "german": ("wikibio-de", _SHORT),
    "german-no-base-lm": ("wikibio-de", f"{_SHORT} --no-base-lm"),
    "german-small-lambda": ("wikibio-de", f"{_SHORT} --score-lambda 0.015625"),
}
# For each part, its split and its (system, threshold) rows.
PARTS = {
    "wikibio": ("test", [("plain", 0), ("paper", 0.125), ("default", 0), ("default", 0.125)]),
    "ablation": (
        "valid",
        [("default", 0), *((name, 0.125) for name in list(SYSTEMS)[:9] if name != "plain")],
    ),
    "bert": ("test", [("bert-to-bert", 0), ("bert-to-rnn", 0), ("bert-to-rnn", 0.125)]),
    "coverage": ("test", [("viggo", 0.125), ("e2e", 0.125)]),
    "german": ("test", [(name, 0) for name in SYSTEMS if name.startswith("german")]),
}
_ENDS_TOO_SOON = re.compile(r"\b(?:a|an|the|is|was|and|of|in|for|as|who) ?[.!?]$")


def is_whole(text: str) -> bool:
    """A rough test for English biographies: a verb, paired brackets, and a proper end."""
    has_verb = re.search(r"\b(?:is|was|are|were|\w+ed)\b", text)
    ends = text.rstrip("\"'").endswith(tuple(".!?")) and not _ENDS_TOO_SOON.search(text)
    return bool(has_verb) and ends and text.count("(") == text.count(")")


def train(system: str, folder: Path) -> tuple[Path, Path]:
    """Return the system's binarised corpus and its best checkpoint."""
    corpus, flags = SYSTEMS[system]
    if not (data := folder / corpus).with_suffix(".data").exists():
        splits = zip(("train", "valid", "test"), _FILES[corpus], strict=True)
        prefixes = [f"--{split}pref={harness.DATA / corpus / name}" for split, name in splits]
        harness.output("cdec-preprocess", *prefixes, "--destdir", data.with_suffix(".data"))
    if not (folder / system / "model").exists():
        arguments = data.with_suffix(".data"), "--save-dir", folder / system, *flags.split()
        harness.output("cdec-train", *arguments)
    return data.with_suffix(".data"), folder / system / "checkpoint_best.pt"


def measure(system: str, threshold: float, split: str, folder: Path) -> dict[str, Any]:
    data, checkpoint = train(system, folder)
    written = folder / f"{system}-{threshold:g}-{split}.jsonl"
    if not written.exists():
        flags = ["--gen-subset", split, "--threshold", threshold, "--output-format", "jsonl"]
        harness.output("cdec-generate", data, "--path", checkpoint, *flags, "--output", written)
    texts = [json.loads(line)["text"] for line in written.read_text("utf-8").splitlines()]
    scored = harness.output(
        "cdec-score", "--input", data / f"{split}.jsonl", "--hyp", written, "--json"
    )
    (scores,) = json.loads(scored)["systems"]
    kappa = load_checkpoint(checkpoint).model.kappa
    figures = {"flags": SYSTEMS[system][1], "empty": texts.count("")}
    figures |= {name: scores[name] for name in ("bleu", "parent", "length")}
    figures["kappa"] = None if kappa is None else kappa.item()
    figures["minutes"] = training_figures(checkpoint.with_name("checkpoint_last.pt"))["minutes"]
    tables = [dict(record.fields) for record in Corpus(data).split(split)]
    if SYSTEMS[system][0] == "wikibio":
        figures["whole"] = 100 * fmean(map(is_whole, texts))
    elif system == "viggo":
        figures["stated"] = viggo_slots.stated_shares(tables, texts)
    elif system == "e2e":
        figures["errors"] = e2e_slots.shares(tables, texts)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=SYSTEMS)
    args = parser.parse_args()
    if args.only:
        for system in args.only:
            train(system, args.folder)
        return
    split, rows = PARTS[args.part]
    results = {f"{name} at {t:g}": measure(name, t, split, args.folder) for name, t in rows}
    harness.record(f"sentences-{args.part}", {"split": split} | results)


if __name__ == "__main__":
    main()
