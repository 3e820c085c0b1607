"""A trigram model with interpolated, modified Kneser-Ney smoothing (Chen & Goodman 1998)."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.jit import Floats, Ints, compiled_leaf
from cdec.phrases.key_index import KeyIndex, find, find_all, index_keys, pack, unpack
from cdec.phrases.sentences import END, START, UNKNOWN, Sentences

_FALLBACK = (0.0, 0.5, 1.0, 1.5)  # discounts, where the counts are too few to estimate them


class TrigramModel(NamedTuple):
    """A trigram model in back-off form, with natural logs."""

    unigram_scores: Floats  # by word
    unigram_backoffs: Floats
    bigrams: KeyIndex  # (word, word)
    bigram_scores: Floats
    bigram_backoffs: Floats
    trigrams: KeyIndex  # (bigram, word)
    trigram_scores: Floats


def train_language_model(sentences: Sentences) -> TrigramModel:
    size = int(sentences.words.max()) + 1
    before, words = _bigrams(sentences)
    bigrams, at = index_keys(pack(before, words))
    inner = np.flatnonzero(before != START)
    trigrams, occurrences = index_keys(pack(at[inner - 1], words[inner]))
    (firsts, seconds), contexts = unpack(bigrams.keys), unpack(trigrams.keys)[0]
    suffixes = _suffixes(bigrams, trigrams)
    # Below the top order, a count is of the distinct words that came before. None precedes START.
    counts = np.bincount(np.concatenate([suffixes, at[before == START]]))
    uniform = np.full(size, 1 / (size - 1))
    one, _ = _smooth(np.bincount(seconds, minlength=size), np.zeros(size, int), uniform, 1)
    two, one_left = _smooth(counts, firsts, one[seconds], size)
    three, two_left = _smooth(np.bincount(occurrences), contexts, two[suffixes], len(two))
    one[START] = 1e-99  # as ARPA files have it
    logs = np.log(one), np.log(one_left), bigrams, np.log(two), np.log(two_left)
    return TrigramModel(*logs, trigrams, np.log(three))


@compiled_leaf
def score_word(model: TrigramModel, last: int, bigram: int, word: int) -> tuple[float, int, int]:
    """Return log P(word) and the next state. -1 is no `last` word, or an unseen `bigram`."""
    word = word if word < len(model.unigram_scores) else UNKNOWN
    pair = find(model.bigrams, last, word) if last >= 0 else -1
    score = model.bigram_backoffs[bigram] if bigram >= 0 else 0.0
    if pair < 0:
        score += model.unigram_backoffs[last] if last >= 0 else 0.0
        return score + model.unigram_scores[word], word, pair
    triple = find(model.trigrams, bigram, word) if bigram >= 0 else -1
    if triple < 0:
        return score + model.bigram_scores[pair], word, pair
    return model.trigram_scores[triple], word, pair


def uncertainties(sentences: Sentences) -> Floats:
    """At each boundary between words, the entropy of the next word plus that of the one before."""
    total: Floats = next_word_entropies(sentences) + next_word_entropies(sentences.reverse())[::-1]
    return total


def next_word_entropies(sentences: Sentences) -> Floats:
    """The entropy of the next word at each boundary, under a model of these same sentences."""
    model = train_language_model(sentences)
    one, two, three = map(np.exp, (model.unigram_scores, model.bigram_scores, model.trigram_scores))
    firsts, seconds = unpack(model.bigrams.keys)
    after_none = np.full(len(one), -one @ model.unigram_scores)
    after_one = _entropies(two, firsts, one[seconds], model.unigram_backoffs, after_none)
    lower = two[_suffixes(model.bigrams, model.trigrams)]
    contexts = unpack(model.trigrams.keys)[0]
    after_two = _entropies(three, contexts, lower, model.bigram_backoffs, after_one[seconds])
    before, words = _bigrams(sentences)
    at = find_all(model.bigrams, pack(before, words))
    return np.where(before == START, after_one[START], after_two[np.roll(at, 1)])


def _bigrams(sentences: Sentences) -> tuple[Ints, Ints]:
    """The words on either side of each boundary."""
    words, starts = sentences
    return np.insert(words, starts[:-1], START), np.insert(words, starts[1:], END)


def _suffixes(bigrams: KeyIndex, trigrams: KeyIndex) -> Ints:
    contexts, words = unpack(trigrams.keys)
    return find_all(bigrams, pack(unpack(bigrams.keys)[1][contexts], words))


def _smooth(counts: Ints, contexts: Ints, lower: Floats, size: int) -> tuple[Floats, Floats]:
    """Return each n-gram's probability, and the back-off weight of each of `size` contexts."""
    taken = _discounts(counts)[np.minimum(counts, 3)]
    totals = np.bincount(contexts, counts, size)
    left = np.where(totals > 0, np.bincount(contexts, taken, size) / np.maximum(totals, 1), 1)
    return (counts - taken) / totals[contexts] + left[contexts] * lower, left


def _discounts(counts: Ints) -> Floats:
    """The Kneser-Ney discounts for counts of 0, 1, 2, and 3 or more."""
    n, k = np.bincount(np.minimum(counts, 5), minlength=5)[1:5], np.arange(1, 4)
    if n.all():
        discounts = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (discounts > 0).all():
            return np.concatenate([[0], discounts])
    return np.array(_FALLBACK)


def _entropies(
    seen: Floats, contexts: Ints, lower: Floats, backoffs: Floats, below: Floats
) -> Floats:
    """Each context's entropy. The unseen words' part comes from `below`, the lower order's."""

    def total(values: Floats) -> Floats:
        return np.bincount(contexts, values, len(backoffs)).astype(float)

    unseen = below + total(lower * np.log(lower)) - backoffs * (1 - total(lower))
    entropies: Floats = np.exp(backoffs) * unseen - total(seen * np.log(seen))
    return entropies
