import itertools
from collections import Counter

import pytest
import torch

from cdec.models.batching import shifted
from cdec.models.sentences.skipping import (
    Grammar,
    breaks_structure,
    draw_gaps,
    skip_modifiers,
    skip_phrases,
    skip_words,
)


def test_gaps_are_drawn_with_the_probabilities_of_enumeration():
    torch.manual_seed(0)
    gains, gaps, draws = torch.randn(6), torch.rand(6, 6), 20_000
    weights = {}
    for choice in itertools.product([False, True], repeat=4):
        kept = [*(j for j in range(4) if choice[j]), 4]  # position 5 is padding
        runs = [(i + 1, j) for i, j in itertools.pairwise([-1, *kept]) if j > i + 1]
        total = sum(gains[i:j].sum() - gaps[i, j] for i, j in runs)
        weights[(*choice, True, False)] = torch.as_tensor(1.5 * total).exp().item()
    last = torch.full((draws,), 4)
    drawn = draw_gaps(gains.expand(draws, 6), gaps.expand(draws, 6, 6), last, 1.5)
    counts = Counter(map(tuple, drawn.tolist()))
    assert set(counts) <= set(weights)
    for kept, weight in weights.items():
        assert counts[kept] / draws == pytest.approx(weight / sum(weights.values()), abs=0.012)


WORDS = ["<s>", "<pad>", "</s>", "x", "is", "a", "great", "chess", "poet", "player", "."]
# A word may follow the one before it, and a full stop may not come two after "a" and "chess".
FOLLOWS = "<s> x,x is,is a,a great,a chess,a poet,great poet,chess player,chess .,poet .,player ."


def base_lm(symbols):
    table = torch.full((len(WORDS), len(WORDS)), 1e-4)
    for pair in [*FOLLOWS.split(","), ". </s>"]:
        table[tuple(map(WORDS.index, pair.split()))] = 0.3
    probabilities = table[shifted(symbols)]
    gap_shows = (shifted(symbols) == WORDS.index(".")) & (
        shifted(shifted(symbols)) == WORDS.index("chess")
    )
    return probabilities.masked_fill(gap_shows[..., None], 1e-4).log()


def skipped(text, doubted, by_phrases=True):
    torch.manual_seed(0)
    words = [*text.split(), "</s>"]
    symbols = torch.tensor([list(map(WORDS.index, words))])
    gains = torch.tensor([[2.0 if word in doubted else -2.0 for word in words]])
    last, allowed = torch.tensor([len(words) - 1]), torch.zeros(1, len(words), len(words)).bool()
    grammar = Grammar(base_lm, symbols, torch.ones_like(gains), allowed)
    kept = skip_phrases(gains, grammar, last, 8) if by_phrases else skip_words(gains, last, 8)
    return " ".join(itertools.compress(words[:-1], kept[0]))


def test_a_doubted_word_goes_only_if_the_sentence_stays_whole():
    assert skipped("x is a great poet .", {"great"}) == "x is a poet ."
    assert skipped("x is a poet .", {"poet", "."}) == "x is a poet ."
    assert skipped("x is a poet .", {"poet", "."}, by_phrases=False) == "x is a"


def test_a_fault_that_shows_only_after_the_join_is_found(monkeypatch):
    from cdec.models.sentences import skipping

    # The join "chess ." is as good as "player ."; only the second proposal refuses every gap.
    monkeypatch.setattr(skipping, "_CAUTION", (1.0, 1.0))
    proposals = torch.ones(2, 7, dtype=torch.bool)
    proposals[0, 4] = False
    monkeypatch.setattr(skipping, "draw_gaps", lambda *_: proposals)
    assert skipped("x is a chess player .", {"player"}) == "x is a chess player ."


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("a ? VALUE .", "a VALUE ."),
        ("a ~great ? VALUE .", "a VALUE ."),
        ("a ? .", "a ? ."),
        ("a ? ~VALUE .", "a ? ."),
        ("a ~runner ~in ~the ? VALUE .", "a ? VALUE ."),
    ],
)
def test_a_placeholder_goes_if_it_only_modifies_a_value(marked, expected):
    def mask(holds):
        return torch.tensor([list(map(holds, marked.split()))])

    kept = skip_modifiers(
        mask(lambda word: word[0] != "~"),
        mask(lambda word: word == "?"),
        mask(lambda word: "VALUE" in word),
        mask(lambda word: word.strip("~") in ("a", "in", "the", ".")),
    )
    assert " ".join(itertools.compress(marked.split(), kept[0])) == expected


def test_a_gap_takes_both_brackets_or_neither_and_cuts_no_word():
    #                        x  (  b  )  "  wo rd "  .
    nesting = torch.tensor([[0, 1, 0, -1, 0, 0, 0, 0, 0]])
    quotes = torch.tensor([[0, 0, 0, 0, 1, 0, 0, 1, 0]])
    continues = torch.tensor([[0, 0, 0, 0, 0, 0, 1, 0, 0]])
    broken = breaks_structure(nesting, quotes, continues)[0]
    allowed = {(i, j) for i in range(1, 9) for j in range(i + 1, 9) if not broken[i, j]}
    assert allowed == {(1, 4), (1, 8), (2, 3), (4, 8), (5, 7)}
