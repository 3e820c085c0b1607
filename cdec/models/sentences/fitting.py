"""Fitting a `CueTable` to training pairs, by expectation maximisation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from scipy import sparse
from torch import Tensor

from cdec.models.batching import pad
from cdec.models.sentences.cues import FOLDS, CueTable, cue_keys, fold_of, presence
from cdec.text.codec import COPY, FIELD, START
from cdec.text.vocabulary import RESERVED

Array = npt.NDArray[Any]
IdPair = tuple[Array, Array]  # an encoded record, and the output ids of its text

MOST_PAIRS = 50_000  # more would only add rare cues
_WORDS_A_CUE = 32
_FEWEST_SIGHTINGS = 3  # of a cue and a word together
_STANDARD_ERRORS = 1.5  # by which a cue must make a word more frequent
_SMOOTHING = 5.0  # imagined records with the cue and without the word
_ITERATIONS = 40
_BATCH = 128


def fit_cues(table: CueTable, pairs: Sequence[IdPair]) -> None:
    """Fill `table`: once from all of `pairs`, and once without each fold."""
    size = len(table.prior)
    rows = [_distinct(cue_keys(source, table.vocabulary_size)) for source, _ in _batches(pairs)]
    cues = [row for batch in rows for row in batch]
    keys = np.unique(np.concatenate([[0], *cues]))
    has_cue = _indicator((np.searchsorted(keys, row) for row in cues), len(keys))
    has_word = _indicator((np.unique(y[(y >= RESERVED) & (y < size)]) for _, y in pairs), size)
    prior = (has_word.sum(0) / len(pairs)).clip(1e-4, 0.999)
    cue, word = _candidates(has_cue, has_word, prior)

    folds = torch.cat([fold_of(source) for source, _ in _batches(pairs)]).numpy()
    used = (folds[:, None] != np.arange(FOLDS + 1)).astype(np.float32)  # the last column: all
    rates, background = _maximise(has_cue, has_word, cue, word, used)

    kept = np.unique(np.append(0, cue))
    row, column = np.searchsorted(kept, cue), _rank_in_run(cue)
    words = np.zeros((len(kept), column.max(initial=0) + 1), np.int64)
    dense = np.zeros((FOLDS + 1, *words.shape), np.float32)
    words[row, column], dense[:, row, column] = word, rates.T
    table.keys, table.words = torch.from_numpy(keys[kept]), torch.from_numpy(words)
    table.held_out_rates, table.rates = torch.tensor(dense[:-1]), torch.tensor(dense[-1])
    table.held_out_background = torch.tensor(background.T[:-1], dtype=torch.float32)
    table.background = torch.tensor(background[:, -1], dtype=torch.float32)
    table.prior = torch.tensor(prior, dtype=torch.float32)
    _measure(table, pairs)


def _candidates(has_cue: Any, has_word: Any, prior: Array) -> tuple[Array, Array]:
    """The (cue, word) entries worth a rate, sorted by cue: each cue's most raised words."""
    joint = (has_cue.T @ has_word).tocoo()
    count, z = has_cue.sum(0)[joint.row], _STANDARD_ERRORS
    share = joint.data / count
    spread = z * np.sqrt((share * (1 - share) + z * z / (4 * count)) / count)
    lower = (share + z * z / (2 * count) - spread) / (1 + z * z / count)  # Wilson's bound
    gain = (lower - prior[joint.col]) / (1 - prior[joint.col])
    good = (gain > 0) & (joint.data >= _FEWEST_SIGHTINGS)
    order = np.lexsort((joint.col[good], -gain[good], joint.row[good]))
    cue, word = joint.row[good][order], joint.col[good][order]
    best = _rank_in_run(cue) < _WORDS_A_CUE
    return cue[best], word[best]


def _maximise(
    has_cue: Any, has_word: Any, cue: Array, word: Array, used: Array
) -> tuple[Array, Array]:
    """The rates (entries, fits) and background (V, fits), for each column of weights in `used`.

    Cues compete to explain each use of a word, so "russia" takes "russian" away from the fields
    that Russians' records merely tend to have.
    """
    size = has_word.shape[1]
    pair, written = has_word.nonzero()  # one for each use of a word, sorted
    explains = sparse.vstack(
        [
            _explaining(has_cue[start : start + 1000], has_word[start : start + 1000], cue, word)
            for start in range(0, has_word.shape[0], 1000)
        ]
    ).tocsr()
    uses = _indicator(written[:, None], size)
    exposure = (has_cue.T @ used)[cue] + _SMOOTHING
    rates, background = np.full(exposure.shape, 0.05), np.full((size, used.shape[1]), 0.05)
    for _ in range(_ITERATIONS):
        weights = used[pair] / -np.expm1(-(explains @ rates) - background[written] - 1e-9)
        rates *= explains.T @ weights / exposure
        background *= uses.T @ weights / used.sum(0).clip(min=1)
    return rates, background


def _explaining(has_cue: Any, has_word: Any, cue: Array, word: Array) -> Any:
    """(uses, entries): 1 where the entry has the use's word, and a cue of the use's record."""
    size = has_word.shape[1]
    pair, written = has_word.nonzero()
    both = has_cue[:, cue].multiply(has_word[:, word]).tocoo()
    use = np.searchsorted(
        pair * np.int64(size) + written, both.row * np.int64(size) + word[both.col]
    )
    return sparse.csr_array((both.data, (use, both.col)), shape=(len(pair), len(cue)))


def _measure(table: CueTable, pairs: Sequence[IdPair]) -> None:
    """Set the table's means over the training pairs, each judged as a held-out one."""
    expected, uses = torch.full_like(table.prior, 0.5), torch.ones_like(table.prior)
    for source, target in _batches(pairs):
        written = presence(target, len(table.prior))
        expected += (table.probability(source, fold_of(source)) * written).sum(0)
        uses += written.sum(0)
    table.typical = expected / uses

    def count_fields(counted: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        """(fields,): how many values have a first unit for which `counted` (B, S) holds."""
        counts = torch.zeros_like(table.stated_share)
        for source, target in _batches(pairs):
            starts = (source[..., START] == 1) & (source[..., FIELD] >= RESERVED)
            fields = source[..., FIELD][starts & counted(source, target)]
            counts += fields.bincount(minlength=len(counts))
        return counts

    present = count_fields(lambda x, _: x[..., FIELD] >= RESERVED)
    copied = count_fields(lambda x, y: (x[..., COPY, None] == y[:, None]).any(-1))
    table.copied_share = copied / (present + 1)
    stated = count_fields(lambda x, y: table.stated(x, y, fold_of(x)))
    table.stated_share = stated / (present + 1)
    table.completeness = stated.sum() / (present.sum() + 1)


def _batches(pairs: Sequence[IdPair]) -> Iterator[tuple[Tensor, Tensor]]:
    for start in range(0, len(pairs), _BATCH):
        sources, targets = zip(*pairs[start : start + _BATCH], strict=True)
        yield pad(sources), pad(targets)


def _distinct(keys: Tensor) -> list[Array]:
    return [np.sort(row[row > 0]) for row in keys.numpy()]


def _indicator(rows: Iterable[Array], columns: int) -> Any:
    """A sparse matrix with a 1 at each of a row's sorted column numbers."""
    listed = list(rows)
    starts = np.cumsum([0, *map(len, listed)])
    places = np.concatenate([np.zeros(0, np.int64), *listed])
    return sparse.csr_array((np.ones(len(places)), places, starts), shape=(len(listed), columns))


def _rank_in_run(values: Array) -> Array:
    """For sorted `values`, how many equal ones stand before each."""
    return np.arange(len(values)) - np.searchsorted(values, values)
