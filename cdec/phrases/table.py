"""Score extracted phrase pairs: relative frequencies and lexical weights."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.aligner import Aligner
from cdec.phrases.alignment import Alignment
from cdec.phrases.candidates import consistent_pairs, list_candidates, within_threshold
from cdec.phrases.jit import Floats, Ints, compiled, in_parallel
from cdec.phrases.key_index import find, index_keys, unpack
from cdec.phrases.sentences import NULL
from cdec.phrases.spans import PhraseList, Spans


class PhraseTable(NamedTuple):
    sources: Ints  # phrase ids
    targets: PhraseList
    # (entries, 4), in logs and in Moses' order: p(f|e), lex(f|e), p(e|f), lex(e|f).
    scores: Floats


class PhrasePairs:
    """Every phrase pair that a table may hold, with the statistics that λ and τ do not change."""

    def __init__(self, alignment: Alignment, source: Spans, target: Spans, method: str) -> None:
        self._alignment, self.source, self.target = alignment, source.phrases, target.phrases
        keys: list[Ints] = [np.empty(0, np.int64)] * 2
        if method != "posterior":
            keys[0] = consistent_pairs(alignment, source.ids, target.ids)
        if method != "viterbi":
            keys[1], self._features, self._starts = list_candidates(
                alignment, source.ids, target.ids
            )
        pairs, numbers = index_keys(np.concatenate(keys))
        self._sources, self._targets = unpack(pairs.keys)
        self._consistent = np.bincount(numbers[: len(keys[0])], minlength=len(pairs.keys))
        self._candidates = numbers[len(keys[0]) :]
        self._lexical = np.full((len(pairs.keys), 2), np.nan, np.float32)  # filled when first asked

    def counts(self, method: str, weights: Floats, tau: float) -> Ints:
        """Count each pair's extractions. `union` and `intersection` pool both methods."""
        if method == "viterbi":
            return self._consistent
        chosen = self._candidates[within_threshold(self._features, self._starts, weights, tau)]
        counts = np.bincount(chosen, minlength=len(self._sources))
        if method == "posterior":
            return counts
        pooled: Ints = counts + self._consistent
        return pooled if method == "union" else pooled * (np.minimum(counts, self._consistent) > 0)

    def table(self, counts: Ints, wanted: Ints | None = None) -> PhraseTable:
        """Build the table from `counts`. `wanted` limits it to these ids of source phrases."""
        pairs = np.flatnonzero(counts)
        sources, targets, own = self._sources[pairs], self._targets[pairs], counts[pairs]
        of_target = np.bincount(targets, own)
        if wanted is not None:
            kept = np.isin(sources, wanted, kind="table")
            pairs, sources, targets, own = pairs[kept], sources[kept], targets[kept], own[kept]
        backward, forward = self._lexical_weights(pairs).T
        given_source = np.log(own / np.bincount(sources, own)[sources])
        scores = np.stack([np.log(own / of_target[targets]), backward, given_source, forward], 1)
        return PhraseTable(sources, self.target.select(targets), scores)

    def _lexical_weights(self, pairs: Ints) -> Floats:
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
def _lexical(aligner: Aligner, given: PhraseList, generated: PhraseList) -> Floats:
    """The log probability of each phrase pair under Model 1, which needs no links inside it."""
    weights = np.zeros(len(given.places))
    for n in range(len(weights)):
        for j in range(generated.places[n], generated.places[n] + generated.lengths[n]):
            total = aligner.model1[find(aligner.pairs, NULL, generated.words[j])]
            for i in range(given.places[n], given.places[n] + given.lengths[n]):
                total += aligner.model1[find(aligner.pairs, given.words[i], generated.words[j])]
            weights[n] += np.log(total / (given.lengths[n] + 1))
    return weights
