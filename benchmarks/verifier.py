"""Measure the learned verifier against people's labels, on records that it did not train on.

    cdec-verifier build --infotabs … --rel2text … --destdir WORK/general    # no --labelled
    python -m benchmarks.verifier predict WORK    # adapts it nine times; wants a GPU
    python -m benchmarks.verifier score WORK

`predict` keeps the network's predictions, so that `score` can judge them again in seconds.
WORK/all is the recipe's result, which the package ships.
"""

import argparse
import pickle
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks import harness
from benchmarks import verifier_sets as sets
from benchmarks.verifier_sets import FIGURES, FOLDS, TRAINED_ON, Item, Result
from cdec.text.document import Document
from cdec.verify.combiner import Auditor
from cdec.verify.learned.judging import Prediction
from cdec.verify.learned.verifier import LearnedVerifier
from cdec.verify.learned.windows import Sizes
from cdec.verify.loading import load_verifier
from cdec.verify.matching.steps import match
from cdec.verify.matching.text import MatchedText

RUNS = ["all", *(f"fold-{i}" for i in range(FOLDS)), *(f"without-{name}" for name in TRAINED_ON)]
Key = tuple[tuple[tuple[str, str], ...], str]  # a record's fields, and a text


def held_out(run: str, subject: str) -> list[bool]:
    """For each text of a subject, say whether this run keeps it out of training."""
    folds = sets.folds_of(sets.read_items(subject))
    return [run in (f"fold-{fold}", f"without-{subject}") for fold in folds]


def scored_by(run: str) -> list[Item]:
    if run == "all":
        return [
            item for name in FIGURES if name not in TRAINED_ON for item in sets.read_items(name)
        ]
    pairs = (zip(sets.read_items(name), held_out(run, name), strict=True) for name in TRAINED_ON)
    return [item for subject in pairs for item, held in subject if held]


def adapt(work: Path, run: str, flags: Sequence[str] = ()) -> None:
    from cdec.api import verifier_training as training
    from cdec.verify.learned.folder import load_model, save_model

    labelled = []
    for subject in TRAINED_ON:
        texts = training.read_labelled([sets.labelled_path(subject)])
        labelled += [t for t, held in zip(texts, held_out(run, subject), strict=True) if not held]
    data = harness.DATA
    sources = training.read_sources(
        data / "infotabs/train.jsonl.gz", data / "rel2text/train.jsonl.gz"
    )
    model = load_model(work / "general")
    training.adapt(model, sources, labelled, flags=flags)
    save_model(model, work / run)


def predict(work: Path, flags: Sequence[str], run: str) -> None:
    adapt(work, run, flags)
    verifier, items = load_verifier(work / run), scored_by(run)
    assert isinstance(verifier, LearnedVerifier)
    texts = [match(item.record, Document.from_text(item.text)) for item in items]
    predictions = dict(zip(map(_key, texts), verifier.predict(texts), strict=True))
    (work / f"{run}.pickle").write_bytes(pickle.dumps(predictions))


class _Replay(LearnedVerifier):
    def __init__(self, predictions: dict[Key, list[Prediction]]) -> None:
        super().__init__(None, sizes=Sizes())
        self._predictions = predictions

    def predict(self, texts: Sequence[MatchedText]) -> list[list[Prediction]]:
        return [self._predictions[_key(text)] for text in texts]


def _key(text: MatchedText) -> Key:
    return text.index.record.fields, text.document.text


def figures(auditor: Auditor, name: str) -> dict[str, float]:
    items, results = sets.read_items(name), []
    for verdict in auditor.audit_all((item.record, item.text) for item in items):
        starts, ends = verdict.document.starts, verdict.document.ends
        marks = [(starts[span.start], ends[span.end - 1]) for span in verdict.spans]
        results.append(Result(marks, verdict.faithfulness))
    return FIGURES[name](items, results)


def score(work: Path) -> None:
    def replaying(*prefixes: str) -> Auditor:
        stored = (work / f"{run}.pickle" for run in RUNS if run.startswith(prefixes))
        found = {k: v for path in stored for k, v in pickle.loads(path.read_bytes()).items()}
        return Auditor(_Replay(found))

    folded, left_out = replaying("all", "fold"), replaying("without")
    by_system = {
        "learned": {name: figures(folded, name) for name in FIGURES},
        "subject_left_out": {name: figures(left_out, name) for name in TRAINED_ON},
    }
    harness.record("verifier", by_system)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("predict", "score"))
    parser.add_argument("work", type=Path)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    args, flags = parser.parse_known_args()  # such as --lr, for fairseq
    if args.step == "score":
        score(args.work)
        return
    with ProcessPoolExecutor(args.jobs, get_context("spawn")) as pool:
        list(pool.map(partial(predict, args.work, flags), RUNS))


if __name__ == "__main__":
    main()
