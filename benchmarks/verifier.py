"""Measure the learned verifier against people's labels, on records that it did not train on.

    cdec-verifier build --infotabs … --rel2text … --destdir WORK/general    # no --labelled
    python -m benchmarks.verifier adapt WORK      # a model for each fold, and their mean
    python -m benchmarks.verifier predict WORK
    python -m benchmarks.verifier score WORK

`predict` keeps the network's predictions, so that `score` can judge them again in seconds.
WORK/mean is an adapter to ship. The sets that no model trains on are scored with the package's own.
"""

import argparse
import pickle
from collections.abc import Sequence
from pathlib import Path

from benchmarks import harness
from benchmarks import verifier_sets as sets
from benchmarks.verifier_labels import agreed_labels
from benchmarks.verifier_sets import FIGURES, FOLDS, TRAINED_ON, Item
from cdec.process import tune_process
from cdec.text.document import Document
from cdec.verify.learned.folder import SHIPPED, load_model, save_model
from cdec.verify.learned.judging import Prediction
from cdec.verify.learned.verifier import LearnedVerifier
from cdec.verify.loading import LEARNED, load_verifier
from cdec.verify.matching.steps import match
from cdec.verify.matching.text import MatchedText
from cdec.verify.training.calibrating import calibrated, curve, predictions_for
from cdec.verify.training.mistakes import VALIDATION, read_descriptions

FOLD_RUNS = [f"fold-{i}" for i in range(FOLDS)]
_PASSES = 2
Key = tuple[tuple[tuple[str, str], ...], str]  # a record's fields, and a text


def held_out(run: str, subject: str) -> list[bool]:
    """For each text of a subject, say whether this run keeps it out of training."""
    return [run == f"fold-{fold}" for fold in sets.folds_of(sets.read_items(subject))]


def scored_by(run: str) -> list[Item]:
    if run == "shipped":
        own = [Item(text.record, text.text, {}) for text in read_descriptions(VALIDATION)]
        return own + [
            i for name in FIGURES if name not in TRAINED_ON for i in sets.read_items(name)
        ]
    pairs = (zip(sets.read_items(name), held_out(run, name), strict=True) for name in TRAINED_ON)
    return [item for subject in pairs for item, held in subject if held]


def adapt(work: Path, run: str) -> None:
    from cdec.plugins import verifier_training as training

    labelled = []
    for subject in TRAINED_ON:
        texts = agreed_labels(subject)
        labelled += [t for t, held in zip(texts, held_out(run, subject), strict=True) if not held]
    sources = training.read_sources(
        harness.DATA / "infotabs/train.jsonl.gz", harness.DATA / "rel2text/train.jsonl.gz"
    )
    model = load_model(work / "general")
    training.adapt(model, sources, labelled, passes=_PASSES)
    save_model(model, work / run)


def average(work: Path) -> None:
    """Average the folds' adapters, which began as one, into one that has seen all the labels."""
    mean, *others = (load_model(work / run) for run in FOLD_RUNS)
    for weight, *rest in zip(
        *(model.network.parameters() for model in (mean, *others)), strict=True
    ):
        weight.data = (weight.data + sum(other.data for other in rest)) / FOLDS
    save_model(calibrated(mean), work / "mean")


def predict(work: Path, run: str) -> None:
    verifier, items = load_verifier(LEARNED if run == "shipped" else work / run), scored_by(run)
    assert isinstance(verifier, LearnedVerifier)
    texts = [match(item.record, Document.from_text(item.text)) for item in items]
    predictions = dict(zip(map(_key, texts), verifier.predict(texts), strict=True))
    (work / f"{run}.pickle").write_bytes(pickle.dumps(predictions))


class _Replay(LearnedVerifier):
    def __init__(self, work: Path, *runs: str) -> None:
        super().__init__(load_model(SHIPPED))
        paths = (work / f"{run}.pickle" for run in runs)
        self.stored = {k: v for path in paths for k, v in pickle.loads(path.read_bytes()).items()}

    def predict(self, texts: Sequence[MatchedText]) -> list[list[Prediction]]:
        return [self.stored[_key(text)] for text in texts]


def _key(text: MatchedText) -> Key:
    return text.index.record.fields, text.document.text


def score(work: Path) -> None:
    folded, texts = _Replay(work, "shipped", *FOLD_RUNS), list(read_descriptions(VALIDATION))
    points = curve(texts, predictions_for(folded, texts), load_model(SHIPPED).calibration)
    wrong = sum(text.is_wrong for text in texts)
    validation = {
        "true": len(texts) - wrong,
        "wrong": wrong,
        "passed": [p._asdict() for p in points],
    }
    learned = {name: sets.figures(folded, name) for name in FIGURES}
    harness.record("verifier", {"learned": learned, "validation": validation})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("adapt", "predict", "score"))
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", nargs="+", help="only these, such as fold-0 or shipped")
    args = parser.parse_args()
    tune_process()
    if args.step == "adapt":
        for run in args.runs or FOLD_RUNS:
            adapt(args.work, run)
        if all((args.work / run).exists() for run in FOLD_RUNS):
            average(args.work)
    elif args.step == "predict":
        for run in args.runs or (*FOLD_RUNS, "shipped"):
            predict(args.work, run)
    else:
        score(args.work)


if __name__ == "__main__":
    main()
