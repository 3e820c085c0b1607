"""Decoding and scoring validation records."""

from collections.abc import Sequence

from cdec.metrics import scoring
from cdec.metrics.form import Form
from cdec.metrics.significance import Floats
from cdec.records import Record
from cdec.search.generating import generate
from cdec.search.settings import Settings
from cdec.store.trained import Trained

_LENGTH_PENALTIES = (1.0, 0.5, 1.5, 0.0, 2.0)  # a tie goes to the earlier


def statistics(trained: Trained, records: Sequence[Record], settings: Settings) -> Floats:
    """The sums of `Scorer.statistics`."""
    results = generate(trained, list(map(trained.codec.encode_record, records)), settings)
    scorer = scoring.Scorer(Form(trained.codec.tokeniser.tokenised))
    for record, result in zip(records, results, strict=True):
        scorer.add(record, result.text)
    sums: Floats = scorer.statistics().sum(0)
    return sums


def best_length_penalty(trained: Trained, records: Sequence[Record], beam: int) -> float:
    """By BLEU. Whether a model stops too early or too late depends on the corpus."""

    def bleu(lenpen: float) -> float:
        return scoring.bleu_of(statistics(trained, records, Settings(beam=beam, lenpen=lenpen)))

    return max(_LENGTH_PENALTIES, key=bleu)
