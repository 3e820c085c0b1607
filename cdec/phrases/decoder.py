"""Translate sentences with a phrase table: list the options, search, and read off the n-best."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cdec.phrases.jit import Floats, Ints, as_int64, compiled, in_parallel, offsets_of, select_best
from cdec.phrases.language_model import TrigramModel
from cdec.phrases.settings import MOST_WORDS
from cdec.phrases.spans import PhraseList
from cdec.phrases.stack_search import (
    FROM,
    JUMP,
    OPTION,
    TO,
    Lattice,
    SearchSettings,
    TranslationOptions,
    phrase_score,
    search,
)
from cdec.phrases.table import PhraseTable

_MOST_OPTIONS = 20  # for each source phrase
_COPY_PENALTY = -100.0  # the score of passing a word through, so that any other way comes first
# The columns of features: those of `settings.WEIGHTS`, then the score for copied words.
_LM, _TABLE, _PHRASES, _WORDS, _DISTORTION, _COPIED = 0, slice(1, 5), 5, 6, 7, 8


class DecoderInput(NamedTuple):
    ids: Ints  # as in `Spans`
    starts: Ints  # of each sentence among its rows
    copies: Ints  # each word's id in the target vocabulary


class Translations(NamedTuple):
    """The n-best translations of one sentence, the best first."""

    words: Ints  # end to end
    starts: Ints
    features: Floats


class Decoder:
    """Translates fixed sentences with a fixed table, under weights that may change."""

    def __init__(
        self, table: PhraseTable, model: TrigramModel, inputs: DecoderInput, distortion_limit: int
    ) -> None:
        self._inputs, self._model = inputs, model
        self._distortion_limit = min(distortion_limit, MOST_WORDS)
        words, first = np.unique(inputs.ids[:, 0], return_index=True)
        unknown = first[~np.isin(words, table.sources)]
        self._sources = np.concatenate([table.sources, inputs.ids[unknown, 0]])
        known = table.targets
        self._targets = PhraseList(
            np.concatenate([known.words, inputs.copies]),
            np.concatenate([known.places, len(known.words) + unknown]),
            np.concatenate([known.lengths, np.ones_like(unknown)]),
        )
        self._features = np.zeros((len(self._sources), _COPIED + 1))
        self._features[: len(table.scores), _TABLE] = table.scores
        self._features[:, _PHRASES], self._features[:, _WORDS] = 1, self._targets.lengths
        self._features[len(table.scores) :, _COPIED] = _COPY_PENALTY
        self._lm_estimates = _context_free_lm_scores(model, self._targets)

    def translate(self, weights: Floats, beam: int, count: int = 1) -> list[Translations]:
        """Return up to `count` translations a sentence. `weights` follow `settings.WEIGHTS`."""
        scores = self._features @ with_copy_weight(weights)
        estimates = scores + weights[_LM] * self._lm_estimates
        order = np.lexsort((-estimates, self._sources))
        sizes = np.bincount(self._sources, minlength=self._inputs.ids.max() + 1)
        order = order[
            np.arange(len(order)) - offsets_of(sizes)[self._sources[order]] < _MOST_OPTIONS
        ]
        starts, targets = offsets_of(np.minimum(sizes, _MOST_OPTIONS)), self._targets.select(order)
        options = TranslationOptions(starts, targets, scores[order], estimates[order])
        settings = SearchSettings(
            self._model,
            float(weights[_LM]),
            float(weights[_DISTORTION]),
            self._distortion_limit,
            beam,
        )
        features, bounds = self._features[order], list(pairwise(self._inputs.starts))

        def work(start: int, stop: int) -> list[Translations]:
            sentences = (self._inputs.ids[first:last] for first, last in bounds[start:stop])
            lattices = (search(ids, options, settings) for ids in sentences)
            return [_n_best(lattice, targets, features, count) for lattice in lattices]

        return [found for share in in_parallel(work, len(bounds)) for found in share]


def with_copy_weight(weights: Floats) -> Floats:
    """Append the fixed weight of the copy penalty, the last feature of `Translations`."""
    return np.append(weights, 1.0)


@compiled
def _context_free_lm_scores(model: TrigramModel, phrases: PhraseList) -> Floats:
    scores, nothing = np.empty(len(phrases.places)), as_int64(-1)
    for n in range(len(scores)):
        scores[n] = phrase_score(model, nothing, nothing, phrases, n)[0]
    return scores


@compiled
def _n_best(lattice: Lattice, targets: PhraseList, features: Floats, count: int) -> Translations:
    """Read off the best path, then the best paths through arcs that lost a recombination."""
    arcs, end = lattice.arcs, len(lattice.scores) - 1
    rest, onward = np.full(end + 1, -np.inf), np.full(end + 1, -1)
    rest[end], through = 0.0, np.full(len(arcs), -np.inf)
    for arc in range(len(arcs) - 1, -1, -1):
        start, score = arcs[arc, FROM], lattice.gains[arc] + rest[arcs[arc, TO]]
        if score > rest[start]:
            rest[start], onward[start] = score, arc
        if lattice.best[arcs[arc, TO]] != arc:
            through[arc] = lattice.scores[start] + score
    order, chosen = np.arange(len(arcs)), [lattice.best[end]]
    others = min(count - 1, len(arcs))
    if others:
        select_best(through, order, others)
    for n in range(others):
        if through[n] > -np.inf:
            chosen.append(order[n])
    totals, starts = np.zeros((len(chosen), features.shape[1])), np.zeros(len(chosen) + 1, np.int64)
    words = []
    for n, arc in enumerate(chosen):
        path = [arc]
        while arcs[path[0], FROM]:
            path.insert(0, lattice.best[arcs[path[0], FROM]])
        while arcs[path[-1], TO] != end:
            path.append(onward[arcs[path[-1], TO]])
        for step in path:
            option = arcs[step, OPTION]
            for feature in range(features.shape[1]):
                totals[n, feature] += features[option, feature]
            totals[n, _LM] += lattice.lm_scores[step]
            totals[n, _DISTORTION] += arcs[step, JUMP]
            for at in range(targets.lengths[option]):
                words.append(targets.words[targets.places[option] + at])
        starts[n + 1] = len(words)
    return Translations(np.array(words), starts, totals)
