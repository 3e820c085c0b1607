import itertools
import math

import pytest
import torch

from benchmarks.forced import force
from cdec import CdecError
from cdec.models.paper.decoding import PointerDecoding
from cdec.models.paper.sampling import KeepRule
from cdec.models.step import WordScores
from cdec.options import Options
from cdec.records import ReadOptions
from cdec.search.beam import _best, beam_search
from cdec.store.trained import Trained
from cdec.text.vocabulary import EOS, UNK
from cdec.writers.model import ModelWriter
from cdec.writers.writer import best_texts
from tests import literal
from tests.models import toy

START, A, B, C = 0, 4, 5, 6


class Table:
    """A model of one record whose next id depends on the last alone."""

    def __init__(self, transitions):
        self.table, self.last = torch.zeros(7, 7), torch.tensor([[START]])
        for before, row in transitions.items():
            for after, probability in row.items():
                self.table[before, after] = probability
        self.table[self.table.sum(1) == 0, EOS] = 1

    def weights(self):
        return self.table[self.last]

    def advance(self, parents, ids):
        self.last = ids
        return WordScores(*torch.zeros(5, *ids.shape))


def search(transitions, min_len=1, max_len=6, **settings):
    found = beam_search(
        Table(transitions), torch.tensor([[min_len, max_len]]), Options(**settings)
    )[0]
    return [[emitted.id for emitted in hypothesis.output] for hypothesis in found]


GARDEN_PATH = {START: {A: 0.6, B: 0.4}, A: {EOS: 0.55, C: 0.45}, B: {EOS: 1.0}}
LOOP = {START: {A: 1.0}, A: {B: 0.99, EOS: 0.01}, B: {A: 0.99, C: 0.01}}


def test_a_wider_beam_escapes_a_garden_path():
    assert search(GARDEN_PATH, beam=1, lenpen=0) == [[A]]
    assert search(GARDEN_PATH, beam=3, nbest=3, lenpen=0) == [[B], [A], [A, C]]


def test_the_length_penalty_favours_longer_texts():
    assert search(GARDEN_PATH, lenpen=2) == [[A, C]]


def test_length_limits():
    assert search(GARDEN_PATH, min_len=2, lenpen=0) == [[A, C]]
    assert search(LOOP, max_len=3, beam=1) == [[A, B, A]]


def test_repeat_blocking():
    assert search(LOOP, beam=1, no_repeat_ngram_size=1) == [[A, B, C]]
    assert search(LOOP, beam=1, no_repeat_ngram_size=2) == [[A, B, A]]


@pytest.mark.parametrize(("doubled", "expected"), [(B, [A, B]), (A, [A, A, A])])
def test_a_word_is_doubled_only_as_in_the_record(doubled, expected):
    table = Table({START: {A: 1.0}, A: {A: 0.9, B: 0.1}})
    [[best]] = beam_search(
        table, torch.tensor([[1, 3]]), Options(beam=1), torch.tensor([[doubled]])
    )
    assert [emitted.id for emitted in best.output] == expected


def test_unk_is_never_written():
    assert search({START: {UNK: 0.99, A: 0.01}}) == [[A]]


def test_nan_is_an_error():
    with pytest.raises(CdecError, match="not finite"):
        search({START: {A: 1.0}, A: {B: math.nan}})


@pytest.mark.parametrize("variant", toy.VARIANTS)
@torch.no_grad()
def test_the_distribution_is_the_literal_one_and_sums_to_one(variant):
    model, (source, _) = toy.model(**toy.VARIANTS[variant]).eval(), toy.batch()
    plain = PointerDecoding(model, source, calibrated=False)
    weights = PointerDecoding(model, source).weights()[:, 0]
    mixed = plain.weights()[:, 0]
    base = plain._base_state[0]
    expected = literal.distributions(model, model.encode(source), plain._state[0], base)
    ones = torch.ones(3, dtype=torch.float64)
    torch.testing.assert_close(mixed.sum(1), ones)
    torch.testing.assert_close(expected.calibrated.sum(1), ones)
    torch.testing.assert_close(mixed, expected.mixed)
    torch.testing.assert_close(weights / weights.sum(1, keepdim=True), expected.calibrated)


@pytest.mark.parametrize("lenpen", [0.0, 1.0])
@pytest.mark.parametrize("seed", range(4))
@torch.no_grad()
def test_a_wide_beam_finds_what_exhaustive_search_finds(seed, lenpen):
    model, table = toy.model(seed).eval(), {"name": "bo", "town": "leeds"}
    words = ["is", "a", "poet", "bo", "leeds"]
    texts = [" ".join(text) for n in (1, 2, 3) for text in itertools.product(words, repeat=n)]
    batch = toy.batch([(table, text) for text in texts])
    logs = literal.run(model, *batch, literal.keep_all, KeepRule())[0].calibrated[:, 0].tolist()
    scores = {t: log / (len(t.split()) + 1) ** lenpen for t, log in zip(texts, logs, strict=True)}
    expected = sorted(texts, key=scores.get, reverse=True)[:5]

    settings = Options(beam=200, nbest=5, max_len_b=3, lenpen=lenpen, allow_doubles=True)
    writer = ModelWriter(Trained(model, toy.CODEC, ReadOptions()), settings)
    [best] = best_texts(writer, toy.records([(table,)]))
    found = [best, *best.alternatives]
    assert [result.text for result in found] == expected
    assert [result.score for result in found] == pytest.approx(
        [scores[t] for t in expected], abs=1e-5
    )


def test_a_short_record_need_not_fill_the_models_shortest_length():
    trained = Trained(toy.model(lenpen=-5.0, min_len=3).eval(), toy.CODEC, ReadOptions())
    results = best_texts(ModelWriter(trained, Options()), toy.records())
    assert [len(r.tokens) for r in results] == [3, 1, 3]


def test_each_word_carries_the_evidence_that_forcing_it_gives():
    trained, records = Trained(toy.model().eval(), toy.CODEC, ReadOptions()), toy.records()
    results = best_texts(ModelWriter(trained, Options(min_len=3)), records)
    forced = force(trained, records, [r.text for r in results])
    for result, tokens in zip(results, forced, strict=True):
        for ours, theirs in zip(result.tokens, tokens, strict=True):
            for name in ("confidence", "probability", "attention", "base_probability"):
                assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-6)


@pytest.mark.parametrize("length", [5, 300, 1000, 5003])
def test_the_blockwise_top_is_topk(length):
    weights = torch.rand(
        3, 4, length, dtype=torch.float64, generator=torch.Generator().manual_seed(1)
    )
    weights[0, 0, -1] = weights[1, 1, 0] = 2
    offsets = torch.tensor([[0, -0.001, -0.01, -math.inf]] * 3)
    expected = (weights.log() + offsets[..., None]).flatten(1).topk(8)
    torch.testing.assert_close(_best(weights, offsets, 8), tuple(expected))
