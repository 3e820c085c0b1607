"""From a pool of phrase pairs to a table: relative frequencies and lexical weights."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.aligner import Aligner
from cdec.phrases.alignment import Alignment
from cdec.phrases.candidates import consistent_pairs, list_candidates, within
from cdec.phrases.compiled import Ints, Reals, compiled, in_parallel
from cdec.phrases.numbering import find, halves, number
from cdec.phrases.sentences import NULL
from cdec.phrases.spans import Phrases, Spans


class Table(NamedTuple):
    sources: Ints  # phrase ids
    targets: Phrases
    # (entries, 4), in logs and in Moses' order: p(f|e), lex(f|e), p(e|f), lex(e|f).
    scores: Reals


class Pairs:
    """Every phrase pair that a table may hold, with all that does not depend on λ and τ."""

    def __init__(self, alignment: Alignment, source: Spans, target: Spans, method: str) -> None:
        self._alignment, self.source, self.target = alignment, source.phrases, target.phrases
        keys: list[Ints] = [np.empty(0, np.int64)] * 2
        if method != "posterior":
            keys[0] = consistent_pairs(alignment, source.ids, target.ids)
        if method != "viterbi":
            keys[1], self._features, self._starts = list_candidates(
                alignment, source.ids, target.ids
            )
        pairs, numbers = number(np.concatenate(keys))
        self._sources, self._targets = halves(pairs.keys)
        self._consistent = np.bincount(numbers[: len(keys[0])], minlength=len(pairs.keys))
        self._candidates = numbers[len(keys[0]) :]
        self._lexical = np.full((len(pairs.keys), 2), np.nan, np.float32)  # filled when first asked

    def counts(self, method: str, weights: Reals, tau: float) -> Ints:
        """How often each pair enters the pool. The combined tables pool both extractions."""
        if method == "viterbi":
            return self._consistent
        chosen = self._candidates[within(self._features, self._starts, weights, tau)]
        counts = np.bincount(chosen, minlength=len(self._sources))
        if method == "posterior":
            return counts
        pooled: Ints = counts + self._consistent
        return pooled if method == "union" else pooled * (np.minimum(counts, self._consistent) > 0)

    def table(self, counts: Ints, wanted: Ints | None = None) -> Table:
        """`wanted` limits it to the source phrases with these ids."""
        pairs = np.flatnonzero(counts)
        sources, targets, own = self._sources[pairs], self._targets[pairs], counts[pairs]
        of_target = np.bincount(targets, own)
        if wanted is not None:
            kept = np.isin(sources, wanted, kind="table")
            pairs, sources, targets, own = pairs[kept], sources[kept], targets[kept], own[kept]
        backward, forward = self._lexical_weights(pairs).T
        given_source = np.log(own / np.bincount(sources, own)[sources])
        scores = np.stack([np.log(own / of_target[targets]), backward, given_source, forward], 1)
        return Table(sources, self.target.select(targets), scores)

    def _lexical_weights(self, pairs: Ints) -> Reals:
        new = pairs[np.isnan(self._lexical[pairs, 0])]

        def fill(start: int, stop: int) -> None:
            own = new[start:stop]
            source = self.source.select(self._sources[own])
            target = self.target.select(self._targets[own])
            self._lexical[own, 0] = _lexical(self._alignment.backward, target, source)
            self._lexical[own, 1] = _lexical(self._alignment.forward, source, target)

        in_parallel(fill, len(new))
        return self._lexical[pairs]


@compiled
def _lexical(aligner: Aligner, given: Phrases, generated: Phrases) -> Reals:
    """The log of Model 1's probability of each phrase. It needs no links inside the pair."""
    weights = np.zeros(len(given.places))
    for n in range(len(weights)):
        for j in range(generated.places[n], generated.places[n] + generated.lengths[n]):
            total = aligner.model1[find(aligner.pairs, NULL, generated.words[j])]
            for i in range(given.places[n], given.places[n] + given.lengths[n]):
                total += aligner.model1[find(aligner.pairs, given.words[i], generated.words[j])]
            weights[n] += np.log(total / (given.lengths[n] + 1))
    return weights
