import random

import numba
import numpy as np
import pytest
from nltk.translate import AlignedSent, IBMModel1

from cdec.phrases.aligner import ITERATIONS, build_grid, train_model1
from cdec.phrases.alignment import align, grow_diag_final_and, pharaoh_lines
from cdec.phrases.key_index import find_all, index_keys, unpack
from cdec.phrases.sentences import WordIndex

from . import toy


def aligned(text):
    return align(WordIndex().add(text.sources), WordIndex().add(text.targets))


def test_keys_are_numbered_in_order_of_first_appearance():
    keys = np.random.default_rng(0).integers(3000, size=9000) << 31  # enough for the table to grow
    index, numbers = index_keys(keys)
    assert index.keys.tolist() == list(dict.fromkeys(keys.tolist()))
    assert (index.keys[numbers] == keys).all()
    assert (find_all(index, keys) == numbers).all()
    assert (find_all(index, keys + 1) == -1).all()


def test_model_1_agrees_with_nltk():
    # No target repeats a word: NLTK counts such a word once in all, where the model counts each.
    rng = random.Random(0)
    sources = [rng.choices("abcdefgh", k=rng.randint(1, 6)) for _ in range(60)]
    targets = [list(dict.fromkeys([*map(str.upper, s), rng.choice("XYZ")])) for s in sources]
    theirs = IBMModel1(list(map(AlignedSent, targets, sources)), ITERATIONS).translation_table
    given, generated = WordIndex(), WordIndex()
    grid, pairs = build_grid(given.add(sources), generated.add(targets))
    expected = [
        theirs[generated.spellings()[word]][given.spellings()[source] or None]
        for source, word in zip(*unpack(pairs.keys), strict=True)
    ]
    assert train_model1(grid, pairs, 0) == pytest.approx(expected, rel=1e-9)


def test_words_are_linked_to_their_translations():
    text = toy.bitext(300)
    meanings = toy.SUBJECTS | toy.OBJECTS | toy.ADJECTIVES | toy.VERBS
    right = total = 0
    for source, target, line in zip(*text[:2], pharaoh_lines(aligned(text)), strict=True):
        links = [tuple(map(int, link.split("-"))) for link in line.split()]
        found = {i for i, j in links if target[j] in meanings.get(source[i], "").split()}
        right, total = right + len(found), total + sum(word in meanings for word in source)
    assert right > 0.98 * total


def test_the_hmm_tells_a_repeated_word_by_its_place():
    rng = random.Random(0)
    sentences = [rng.choices("abcdef", k=8) for _ in range(100)]
    lines = pharaoh_lines(aligned(toy.Bitext(sentences, sentences, [])))
    assert set(lines) == {" ".join(f"{i}-{i}" for i in range(8))}


def test_the_number_of_threads_changes_nothing(monkeypatch):
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(aligned(toy.bitext(50)))
    assert results[0].forward.hmm == pytest.approx(results[1].forward.hmm)
    assert (results[0].links == results[1].links).all()


def test_symmetrising_grows_to_neighbours_then_joins_free_words():
    links = np.zeros((5, 6), bool)
    # 0-0 is agreed; 0-1, then 1-2 grow from it; 4-4 joins two free words; 3-0 and 0-5 do neither.
    grow_diag_final_and(np.array([0, 0, -1, -1, 4, 0]), np.array([0, 2, -1, 0, -1]), links)
    assert np.argwhere(links).tolist() == [[0, 0], [0, 1], [1, 2], [4, 4]]
