import random
from itertools import pairwise, product

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from cdec.phrases.decoder import Decoder, DecoderInput, Translations, with_copy_weight
from cdec.phrases.language_model import score_word, train_language_model
from cdec.phrases.sentences import END, START, WordIndex
from cdec.phrases.settings import PhraseSettings
from cdec.phrases.spans import PhraseList, index_spans
from cdec.phrases.table import PhraseTable
from cdec.phrases.training import Trainer
from cdec.phrases.tuning import bleu, maximise, tune_decoder

from . import toy


def derivations(options, size, limit, covered=frozenset(), end=0):
    """Every way to cover the sentence, as (entry, jump) pairs."""
    if len(covered) == size:
        yield []
        return
    gap = min(set(range(size)) - covered)
    for entry, (start, stop) in enumerate(options):
        near = abs(start - end) <= limit and (start == gap or stop - gap <= limit)
        if near and covered.isdisjoint(range(start, stop)):
            for rest in derivations(options, size, limit, covered | {*range(start, stop)}, stop):
                yield [(entry, abs(start - end)), *rest]


@given(st.integers(1, 4), st.integers(0, 4), st.integers(0, 10_000))
def test_a_wide_search_finds_the_best_derivation_and_lists_only_real_ones(size, limit, seed):
    rng, numbers, vocabulary = random.Random(seed), np.random.default_rng(seed), WordIndex()
    model = train_language_model(vocabulary.add([rng.choices("abcd", k=4) for _ in range(20)]))
    source = vocabulary.add([list("wxyz"[:size])])
    ids = index_spans(source, 2).ids
    spans = [(i, i + n) for i, n in product(range(size), (1, 2)) if i + n <= size]
    options = spans + rng.choices(spans, k=2)
    words, starts = vocabulary.add([rng.choices("abcde", k=rng.randint(1, 2)) for _ in options])
    sources = np.array([ids[start, stop - start - 1] for start, stop in options])
    scores = -3 * numbers.random((len(options), 4))
    table = PhraseTable(sources, PhraseList(words, starts[:-1], np.diff(starts)), scores)
    weights = numbers.normal(size=8)

    possible = {}
    for derivation in derivations(options, size, limit):
        used, jumps = map(list, zip(*derivation, strict=True))
        text = [int(word) for n in used for word in words[starts[n] : starts[n + 1]]]
        fluency, state = 0.0, (START, -1)
        for word in [*text, END]:
            score, *state = score_word(model, *state, word)
            fluency += score
        features = [fluency, *scores[used].sum(0), len(used), len(text), sum(jumps), 0]
        possible.setdefault(tuple(text), []).append(features)

    decoder = Decoder(table, model, DecoderInput(ids, source.starts, source.words), limit)
    (found,) = decoder.translate(weights, 500, 10)
    best = max(max(np.array(rows) @ with_copy_weight(weights)) for rows in possible.values())
    assert found.features[0] @ with_copy_weight(weights) == pytest.approx(best)
    assert len(found.features) > 1
    for (start, stop), features in zip(pairwise(found.starts), found.features, strict=True):
        assert np.isclose(possible[tuple(found.words[start:stop])], features).all(1).any()


@given(st.integers(0, 10_000))
def test_bleu_is_sacrebleus(seed):
    rng, vocabulary = random.Random(seed), WordIndex()
    texts, references = ([rng.choices("abc", k=rng.randint(1, 9)) for _ in range(9)] for _ in "12")
    translations = [Translations(*vocabulary.add([text]), None) for text in texts]
    lines = [[" ".join(words) for words in side] for side in (texts, references)]
    expected = sacrebleu.corpus_bleu(lines[0], lines[1:], tokenize="none").score
    assert bleu(translations, vocabulary.add(references)) == pytest.approx(expected)


def test_the_simplex_climbs_to_a_peak():
    peak = maximise(lambda point: -abs(point - [3, -1]).sum(), np.zeros(2), np.ones(2), 200)
    assert peak == pytest.approx([3, -1], abs=0.05)


@pytest.fixture(scope="module")
def trainer():
    return Trainer(toy.bitext(200), [toy.bitext(20, seed=1)], "posterior", 4)


def test_tuning_repairs_bad_weights(trainer):
    settings, held_out = PhraseSettings(tuning_steps=0), trainer.held_out[0]
    decoder = trainer.decoder(settings, trainer.tune(settings), held_out)
    wordy = np.array([1, 0, 0, 0, 0, 0, 3, 0.0])
    assert bleu(decoder.translate(wordy, 40), held_out.references) < 50
    weights, score = tune_decoder(decoder, held_out.references, wordy)
    assert bleu(decoder.translate(weights, 40), held_out.references) == score > 90


def test_tuning_repairs_a_bad_tau_unless_it_is_fixed(trainer, monkeypatch):
    monkeypatch.setattr("cdec.phrases.training.TAU", 0.0)
    free = trainer.tune(PhraseSettings(features=["hmm"], tuning_steps=8))
    fixed = trainer.tune(PhraseSettings(features=["hmm"], tau=0.0))
    assert free.tau > fixed.tau == 0
    assert free.bleu > fixed.bleu + 20
    assert free.features.tolist() == [1, 0, 0, 0, 0]
