"""Translating sentences with a table: their options, the search, and the best translations."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cdec.phrases.compiled import Ints, Reals, best_first, compiled, in_parallel, plain, starts_of
from cdec.phrases.language_model import LanguageModel
from cdec.phrases.settings import MOST_WORDS
from cdec.phrases.spans import Phrases
from cdec.phrases.stacks import (
    FROM,
    JUMP,
    OPTION,
    TO,
    Lattice,
    Options,
    Search,
    phrase_score,
    search,
)
from cdec.phrases.table import Table

_OPTIONS = 20  # for each source phrase
_COPYING = -100.0  # the score of passing a word through, so that any other way comes first
# The columns of features: those of `settings.WEIGHTS`, then the score for copied words.
_FLUENCY, _TABLE, _PHRASES, _WORDS, _DISTORTION, _COPIED = 0, slice(1, 5), 5, 6, 7, 8


class Inputs(NamedTuple):
    ids: Ints  # as in `Spans`
    starts: Ints  # of each sentence among its rows
    copies: Ints  # each word's id in the target vocabulary


class Translations(NamedTuple):
    """Of one sentence, the best first."""

    words: Ints  # end to end
    starts: Ints
    features: Reals


class Decoder:
    """Holds all that does not depend on the weights."""

    def __init__(
        self, table: Table, model: LanguageModel, inputs: Inputs, distortion_limit: int
    ) -> None:
        self._inputs, self._model = inputs, model
        self._distortion_limit = min(distortion_limit, MOST_WORDS)
        words, first = np.unique(inputs.ids[:, 0], return_index=True)
        unknown = first[~np.isin(words, table.sources)]
        self._sources = np.concatenate([table.sources, inputs.ids[unknown, 0]])
        known = table.targets
        self._targets = Phrases(
            np.concatenate([known.words, inputs.copies]),
            np.concatenate([known.places, len(known.words) + unknown]),
            np.concatenate([known.lengths, np.ones_like(unknown)]),
        )
        self._features = np.zeros((len(self._sources), _COPIED + 1))
        self._features[: len(table.scores), _TABLE] = table.scores
        self._features[:, _PHRASES], self._features[:, _WORDS] = 1, self._targets.lengths
        self._features[len(table.scores) :, _COPIED] = _COPYING
        self._fluency = _out_of_context(model, self._targets)

    def translate(self, weights: Reals, beam: int, count: int = 1) -> list[Translations]:
        """Up to `count` for each sentence. `weights` are those of `settings.WEIGHTS`."""
        scores = self._features @ with_copying(weights)
        estimates = scores + weights[_FLUENCY] * self._fluency
        order = np.lexsort((-estimates, self._sources))
        sizes = np.bincount(self._sources, minlength=self._inputs.ids.max() + 1)
        order = order[np.arange(len(order)) - starts_of(sizes)[self._sources[order]] < _OPTIONS]
        starts, targets = starts_of(np.minimum(sizes, _OPTIONS)), self._targets.select(order)
        options = Options(starts, targets, scores[order], estimates[order])
        settings = Search(
            self._model,
            float(weights[_FLUENCY]),
            float(weights[_DISTORTION]),
            self._distortion_limit,
            beam,
        )
        features, bounds = self._features[order], list(pairwise(self._inputs.starts))

        def work(start: int, stop: int) -> list[Translations]:
            sentences = (self._inputs.ids[first:last] for first, last in bounds[start:stop])
            lattices = (search(ids, options, settings) for ids in sentences)
            return [_best(lattice, targets, features, count) for lattice in lattices]

        return [found for share in in_parallel(work, len(bounds)) for found in share]


def with_copying(weights: Reals) -> Reals:
    """A weight for each feature of `Translations`."""
    return np.append(weights, 1.0)


@compiled
def _out_of_context(model: LanguageModel, phrases: Phrases) -> Reals:
    scores, nothing = np.empty(len(phrases.places)), plain(-1)
    for n in range(len(scores)):
        scores[n] = phrase_score(model, nothing, nothing, phrases, n)[0]
    return scores


@compiled
def _best(lattice: Lattice, targets: Phrases, features: Reals, count: int) -> Translations:
    """The best way through each of the best arcs that lost a recombination, after the winner."""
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
    best_first(through[: len(arcs) if others else 0], order, others)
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
            totals[n, _FLUENCY] += lattice.fluency[step]
            totals[n, _DISTORTION] += arcs[step, JUMP]
            for at in range(targets.lengths[option]):
                words.append(targets.words[targets.places[option] + at])
        starts[n + 1] = len(words)
    return Translations(np.array(words), starts, totals)
