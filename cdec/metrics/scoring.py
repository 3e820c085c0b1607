"""Score systems against references: sufficient statistics for each record, then their means."""

from array import array
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import sacrebleu
from sacrebleu.metrics.bleu import BLEU

from cdec.metrics.normaliser import Normaliser
from cdec.metrics.parent import ORDER, parent
from cdec.metrics.significance import Floats, paired_bootstrap
from cdec.records import Record
from cdec.text.words import HAS_UNSPACED

# The columns of a record's statistics. BLEU's are last: two lengths, matches, totals.
PRECISION, RECALL, F1, LENGTH, BLEU_START = range(5)
COLUMNS = BLEU_START + 2 + 2 * ORDER


class Scorer:
    """Collects a system's statistics, record by record. `parent_lambda=None` is the heuristic."""

    def __init__(self, normaliser: Normaliser, parent_lambda: float | None = 0.5) -> None:
        self._normaliser = normaliser
        self._parent_lambda = parent_lambda
        self._bleu = BLEU(tokenize="none" if normaliser.tokenised else "13a", effective_order=True)
        self._rows = array("d")

    def add(self, record: Record, output: str) -> None:
        """Score one output. `record` must have a reference."""
        normaliser = self._normaliser
        values = normaliser.value_words(record)
        references = [normaliser.words(text) for text in record.references]
        words = normaliser.output_words(output, {w for text in values + references for w in text})
        # 13a would take a sentence of a script without spaces for one word.
        if normaliser.tokenised or HAS_UNSPACED.search(record.references[0]):
            texts = [" ".join(text) for text in (words, *references)]
        else:
            texts = [
                normaliser.normalise(normaliser.detokenise(text))
                for text in (output, *record.references)
            ]
        bleu = self._bleu.sentence_score(texts[0], texts[1:])
        self._rows.extend(100 * x for x in parent(words, references, values, self._parent_lambda))
        self._rows.extend([len(words), bleu.sys_len, bleu.ref_len, *bleu.counts, *bleu.totals])

    def statistics(self) -> Floats:
        """One row for each call of `add`: (records, COLUMNS)."""
        return np.array(self._rows).reshape(-1, COLUMNS)

    def signatures(self) -> dict[str, str]:
        """The settings behind each metric, in the style of sacreBLEU's signature."""
        case = "mixed" if self._normaliser.cased else "lc"
        if self._normaliser.tokenised:
            bleu, words = "none", "corpus"
        else:
            lang = self._normaliser.lang
            bleu, words = f"13a|lang:{lang}", f"moses|lang:{lang}"
        weight = "heuristic" if self._parent_lambda is None else self._parent_lambda
        return {
            "bleu": f"case:{case}|refs:all|tok:{bleu}|smooth:exp|sacrebleu:{sacrebleu.__version__}",
            "parent": f"case:{case}|refs:best-f1|tok:{words}|lambda:{weight}|entail:overlap",
        }


def bleu_of(statistics: Floats) -> float:
    """Corpus BLEU from the sums of statistics over records."""
    length, wanted, *counts = (round(x) for x in statistics[BLEU_START:].tolist())
    score = BLEU.compute_bleu(counts[:ORDER], counts[ORDER:], length, wanted, smooth_method="exp")
    return min(score.score, 100.0)


def summary(statistics: Floats) -> dict[str, Any]:
    """One system's scores, as `cdec-score --json` gives them."""
    mean = statistics.mean(0).tolist()
    return {
        "bleu": bleu_of(statistics.sum(0)),
        "parent": {"precision": mean[PRECISION], "recall": mean[RECALL], "f1": mean[F1]},
        "length": mean[LENGTH],
    }


def compare(systems: Sequence[Floats], samples: int = 1000) -> list[dict[str, Any]]:
    """Each system's `summary`, 95% intervals, and p-values against the first system."""
    measures: dict[str, Callable[[Floats], float]] = {
        "bleu": lambda mean: bleu_of(mean * len(systems[0])),
        "precision": itemgetter(PRECISION),
        "recall": itemgetter(RECALL),
        "f1": itemgetter(F1),
    }
    tests = paired_bootstrap(systems, measures, samples)
    return [summary(system) | test for system, test in zip(systems, tests, strict=True)]


def describe(scores: dict[str, Any]) -> str:
    """Format a `summary` on one line."""
    shown = " ".join(f"{name} {value:.2f}" for name, value in scores["parent"].items())
    return f"BLEU {scores['bleu']:.2f} | PARENT {shown} | length {scores['length']:.1f}"
