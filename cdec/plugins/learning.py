"""What training draws from the corpus before its first update."""

import json
import logging
from collections import Counter
from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple

from cdec.corpus.folder import Corpus
from cdec.corpus.spooling import spooled
from cdec.errors import CdecError
from cdec.faithful.training_pairs import repaired_pairs
from cdec.models.devices import choose_device
from cdec.records import Record
from cdec.verify.statistics.corpus import MOST_RECORDS, CorpusStatistics, load_statistics
from cdec.verify.statistics.tense import TenseModel

logger = logging.getLogger(__name__)


class Learned(NamedTuple):
    statistics: str  # as JSON, for the model folder
    pairs: list[Record] | None  # to train on in place of the corpus's own


def learn(corpus: Corpus, split: str, faithful: bool, verifier: str, cpu: bool) -> Learned:
    """Learn the statistics, and with `faithful` repair the pairs. A repeated call is cached."""
    corpus.split(split)
    path = corpus.path.resolve()
    changed = (path / f"{split}.jsonl").stat().st_mtime_ns
    # `cpu` is asked for before and after training has settled it; the device is the same.
    device = str(choose_device("cpu" if cpu else None))
    return _learn(str(path), split, faithful, verifier, device, changed)


def learn_tenses(corpus: Corpus, split: str, year: int | None) -> str | None:
    """Return the content of tenses.json, or None if the records do not decide the texts' tense."""
    model = TenseModel.learn(list(spooled(corpus.path / f"{split}.jsonl", MOST_RECORDS)), year)
    if model is None:
        return None
    logger.info("the records' dates decide the tense, as of %d (--as-of)", model.year)
    return json.dumps(asdict(model), ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=1)
def _learn(
    folder: str, split: str, faithful: bool, verifier: str, device: str, _changed: int
) -> Learned:
    corpus = Corpus(folder)
    sample = list(spooled(corpus.path / f"{split}.jsonl", MOST_RECORDS))
    stored = CorpusStatistics.learn(sample).dumps()
    if not faithful:
        return Learned(stored, None)
    logger.info("checking the training texts against their records")
    counts: Counter[str] = Counter({"kept": 0, "repaired": 0, "left out": 0})
    statistics = load_statistics(stored)
    loaded = statistics.faithful_verifier(verifier or None, device, strict=False)
    pairs = list(repaired_pairs(statistics, loaded, corpus.split(split), counts))
    logger.info("texts %s", ", ".join(f"{name}: {n:,}" for name, n in counts.items()))
    if not pairs:
        raise CdecError(
            f"{folder}: no training text says only what its record says; "
            "see why with cdec-audit, or train without --faithful"
        )
    return Learned(stored, pairs)
