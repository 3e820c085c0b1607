"""A trigram model with interpolated, modified Kneser-Ney smoothing (Chen & Goodman 1998)."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.compiled import Ints, Reals, compiled_leaf
from cdec.phrases.numbering import Numbering, find, find_all, halves, joined, number
from cdec.phrases.sentences import END, START, UNKNOWN, Sentences

_FALLBACK = (0.0, 0.5, 1.0, 1.5)  # discounts, where the counts are too few to estimate them


class LanguageModel(NamedTuple):
    """In back-off form, with natural logs."""

    unigram_scores: Reals  # by word
    unigram_backoffs: Reals
    bigrams: Numbering  # (word, word)
    bigram_scores: Reals
    bigram_backoffs: Reals
    trigrams: Numbering  # (bigram, word)
    trigram_scores: Reals


def train_language_model(sentences: Sentences) -> LanguageModel:
    size = int(sentences.words.max()) + 1
    before, words = _bigrams(sentences)
    bigrams, at = number(joined(before, words))
    inner = np.flatnonzero(before != START)
    trigrams, occurrences = number(joined(at[inner - 1], words[inner]))
    (firsts, seconds), contexts = halves(bigrams.keys), halves(trigrams.keys)[0]
    suffixes = _suffixes(bigrams, trigrams)
    # Below the top order, a count is of the distinct words that came before. None precedes START.
    counts = np.bincount(np.concatenate([suffixes, at[before == START]]))
    uniform = np.full(size, 1 / (size - 1))
    one, _ = _smooth(np.bincount(seconds, minlength=size), np.zeros(size, int), uniform, 1)
    two, one_left = _smooth(counts, firsts, one[seconds], size)
    three, two_left = _smooth(np.bincount(occurrences), contexts, two[suffixes], len(two))
    one[START] = 1e-99  # as ARPA files have it
    logs = np.log(one), np.log(one_left), bigrams, np.log(two), np.log(two_left)
    return LanguageModel(*logs, trigrams, np.log(three))


@compiled_leaf
def advance(model: LanguageModel, last: int, bigram: int, word: int) -> tuple[float, int, int]:
    """log P(word), then the new `last` and `bigram`; -1 is no word, or a pair never seen."""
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


def uncertainties(sentences: Sentences) -> Reals:
    """The predictive uncertainty at each of a sentence's n + 1 boundaries, end to end."""
    total: Reals = next_word_entropies(sentences) + next_word_entropies(sentences.backwards())[::-1]
    return total


def next_word_entropies(sentences: Sentences) -> Reals:
    """Under the sentences' own model, at each of their boundaries."""
    model = train_language_model(sentences)
    one, two, three = map(np.exp, (model.unigram_scores, model.bigram_scores, model.trigram_scores))
    firsts, seconds = halves(model.bigrams.keys)
    after_none = np.full(len(one), -one @ model.unigram_scores)
    after_one = _entropies(two, firsts, one[seconds], model.unigram_backoffs, after_none)
    lower = two[_suffixes(model.bigrams, model.trigrams)]
    contexts = halves(model.trigrams.keys)[0]
    after_two = _entropies(three, contexts, lower, model.bigram_backoffs, after_one[seconds])
    before, words = _bigrams(sentences)
    at = find_all(model.bigrams, joined(before, words))
    return np.where(before == START, after_one[START], after_two[np.roll(at, 1)])


def _bigrams(sentences: Sentences) -> tuple[Ints, Ints]:
    """The words on either side of each boundary."""
    words, starts = sentences
    return np.insert(words, starts[:-1], START), np.insert(words, starts[1:], END)


def _suffixes(bigrams: Numbering, trigrams: Numbering) -> Ints:
    contexts, words = halves(trigrams.keys)
    return find_all(bigrams, joined(halves(bigrams.keys)[1][contexts], words))


def _smooth(counts: Ints, contexts: Ints, lower: Reals, size: int) -> tuple[Reals, Reals]:
    """Each n-gram's probability, and what each of `size` contexts leaves to the order below."""
    taken = _discounts(counts)[np.minimum(counts, 3)]
    totals = np.bincount(contexts, counts, size)
    left = np.where(totals > 0, np.bincount(contexts, taken, size) / np.maximum(totals, 1), 1)
    return (counts - taken) / totals[contexts] + left[contexts] * lower, left


def _discounts(counts: Ints) -> Reals:
    """For counts of 0, 1, 2, and 3 or more."""
    n, k = np.bincount(np.minimum(counts, 5), minlength=5)[1:5], np.arange(1, 4)
    if n.all():
        discounts = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (discounts > 0).all():
            return np.concatenate([[0], discounts])
    return np.array(_FALLBACK)


def _entropies(seen: Reals, contexts: Ints, lower: Reals, backoffs: Reals, below: Reals) -> Reals:
    """The unseen words' part follows from the entropy `below`, with no sum over the vocabulary."""

    def total(values: Reals) -> Reals:
        return np.bincount(contexts, values, len(backoffs)).astype(float)

    unseen = below + total(lower * np.log(lower)) - backoffs * (1 - total(lower))
    entropies: Reals = np.exp(backoffs) * unseen - total(seen * np.log(seen))
    return entropies
