"""Decoding and scoring validation records."""

from collections.abc import Sequence
from dataclasses import replace

from cdec.metrics import scoring
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.significance import Floats
from cdec.models.config import SENTENCES
from cdec.options import Options
from cdec.plugins.generator import ConfidentGenerator, GeneratorType
from cdec.records import Record
from cdec.store.trained import Trained
from cdec.verify.loading import MATCHING
from cdec.writers.writer import best_texts

_SHORTEST_SHARE = 0.4  # of the mean training text
_REWARDS = (3.0, 1.0)
_F1_GIVEN_UP = 1.5  # points


def statistics(generator: ConfidentGenerator, records: Sequence[Record]) -> Floats:
    """The sums of `Scorer.statistics`."""
    results = best_texts(generator, records)
    scorer = scoring.Scorer(Normaliser.like(generator.model.trained.codec.tokeniser))
    for record, result in zip(records, results, strict=True):
        scorer.add(record, result.text)
    sums: Floats = scorer.statistics().sum(0)
    return sums


def tune_length(
    kind: GeneratorType, trained: Trained, records: Sequence[Record], beam: int, mean_length: float
) -> None:
    """Set the model's own length penalty and shortest length; what is best follows the corpus.

    The baseline takes the best BLEU. A confident model would buy BLEU with words that it doubts,
    so it takes the best precision that costs little F1. A low penalty lets it stop when unsure,
    and the shortest length then keeps it from stopping after the name.
    """
    model, start = trained.model, trained.model.config
    if start.form == SENTENCES:
        choices = [(lenpen, 1) for lenpen in (0.5, 1.0)]
    elif start.confident:
        shortest = max(1, round(_SHORTEST_SHARE * mean_length))
        choices = [(1.0, 1), *((lenpen, shortest) for lenpen in (1.0, 0.5, 0.0))]
    else:
        choices = [(lenpen, 1) for lenpen in (1.0, 0.5, 1.5, 0.0, 2.0)]
    sums = {}
    for lenpen, min_len in choices:
        model.config = replace(start, lenpen=lenpen, min_len=min_len)
        sums[lenpen, min_len] = statistics(kind(trained, Options(beam=beam)), records)
    # `max` gives a tie to the earlier choice.
    if start.confident:
        needed = max(found[scoring.F1] for found in sums.values()) - _F1_GIVEN_UP * len(records)
        good = [choice for choice, found in sums.items() if found[scoring.F1] >= needed]
        best = max(good, key=lambda choice: sums[choice][scoring.PRECISION])
    else:
        best = max(sums, key=lambda choice: scoring.bleu_of(sums[choice]))
    model.config = replace(start, lenpen=best[0], min_len=best[1])


def tune_reward(
    kind: GeneratorType, trained: Trained, records: Sequence[Record], beam: int
) -> None:
    """A model that states every field unprompted is only hurried by a large reward."""
    model, scores = trained.model, {}
    for reward in _REWARDS:
        model.config = replace(model.config, reward=reward)
        options = Options(beam=beam, faithful=True, verifier=MATCHING)
        scores[reward] = statistics(kind(trained, options), records)[scoring.F1]
    model.config = replace(model.config, reward=max(scores, key=scores.__getitem__))
