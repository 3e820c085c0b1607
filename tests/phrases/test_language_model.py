import random
from itertools import product

import numpy as np
import pytest

from cdec.phrases.arpa import read_arpa, write_arpa
from cdec.phrases.language_model import score_word, train_language_model, uncertainties
from cdec.phrases.sentences import END, START, WordIndex


def corpus(size):
    rng = random.Random(size)
    words = ["<s>", "|||", *"abcdefghijklmnopqr"]
    shares = [1 / n**2 for n in range(1, len(words) + 1)]
    return [rng.choices(words, shares, k=rng.randint(1, 6)) for _ in range(size)]


def distribution(model, history):
    """Over every word but START."""
    state = -1, -1
    for word in history:
        state = score_word(model, *state, int(word))[1:]
    words = [word for word in range(len(model.unigram_scores)) if word != START]
    return np.exp([score_word(model, *state, word)[0] for word in words])


@pytest.mark.parametrize("size", [1, 5, 600])
def test_every_context_sums_to_one(size):
    model = train_language_model(WordIndex().add(corpus(size)))
    words = range(len(model.unigram_scores) + 1)  # the last is unknown
    for history in [(), *product(words), *product(words, words)]:
        assert distribution(model, history).sum() == pytest.approx(1)


def test_a_probability_worked_out_on_paper():
    model = train_language_model(WordIndex().add([["a", "b"], ["a", "b"], ["c", "b"]]))
    # The discounts are 0.5 and 1. Of five kinds of bigram, two end in b; five words can follow.
    unigram = (2 - 1) / 5 + (2.5 / 5) / 5
    bigram = (1 - 0.5) / 1 + 0.5 * unigram
    trigram = (2 - 1) / 2 + 0.5 * bigram
    a, b = END + 1, END + 2
    assert distribution(model, [START, a])[b - 1] == pytest.approx(trigram)


def test_uncertainty_is_the_entropy_of_the_next_word_and_of_the_one_before():
    sentences = WordIndex().add(corpus(80))
    forward, backward = map(train_language_model, (sentences, sentences.reverse()))
    expected = []
    for words in np.split(sentences.words, sentences.starts[1:-1]):
        for at in range(len(words) + 1):
            after = distribution(forward, [START, *words[:at]])
            before = distribution(backward, [START, *words[at:][::-1]])
            expected.append(-after @ np.log(after) - before @ np.log(before))
    assert uncertainties(sentences) == pytest.approx(expected)


def test_an_arpa_file_gives_the_model_back(tmp_path):
    vocabulary = WordIndex()
    model = train_language_model(vocabulary.add(corpus(80)))
    write_arpa(tmp_path / "lm", model, vocabulary.spellings())
    read, words = read_arpa(tmp_path / "lm")
    assert words.spellings() == vocabulary.spellings()
    for history in product(range(len(words)), repeat=2):
        assert distribution(read, history) == pytest.approx(distribution(model, history), rel=1e-5)
