"""Align parallel text in both directions, and symmetrise the links (Koehn et al. 2003)."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cdec.phrases.aligner import Aligner, best_sources, train_aligner
from cdec.phrases.jit import Bools, Ints, compiled, compiled_leaf, offsets_of
from cdec.phrases.sentences import Sentences

_NULL, _PRIOR = 0.2, 2.0
_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


class Alignment(NamedTuple):
    source: Sentences
    target: Sentences
    forward: Aligner  # the source generates the target
    backward: Aligner
    links: Bools  # a (source, target) matrix for each pair, end to end
    starts: Ints


def align(source: Sentences, target: Sentences) -> Alignment:
    forward = train_aligner(source, target, _NULL, _PRIOR)
    backward = train_aligner(target, source, _NULL, _PRIOR)
    return symmetrised(source, target, forward, backward)


def symmetrised(
    source: Sentences, target: Sentences, forward: Aligner, backward: Aligner
) -> Alignment:
    """Combine the Viterbi alignments of the two directions."""
    starts = offsets_of(np.diff(source.starts) * np.diff(target.starts))
    alignment = Alignment(source, target, forward, backward, np.zeros(starts[-1], bool), starts)
    _symmetrise_all(alignment, best_sources(forward), best_sources(backward))
    return alignment


def pharaoh_lines(alignment: Alignment) -> Iterator[str]:
    """Yield each pair's links in Pharaoh format: `2-0` links source word 2 to target word 0."""
    cells = np.flatnonzero(alignment.links)
    pairs = np.searchsorted(alignment.starts, cells, "right") - 1
    rows, columns = np.divmod(
        cells - alignment.starts[pairs], np.diff(alignment.target.starts)[pairs]
    )
    links = [f"{i}-{j}" for i, j in zip(rows.tolist(), columns.tolist(), strict=True)]
    for start, end in pairwise(np.searchsorted(cells, alignment.starts).tolist()):
        yield " ".join(links[start:end])


@compiled
def links_of(alignment: Alignment, n: int) -> Bools:
    width = alignment.target.starts[n + 1] - alignment.target.starts[n]
    return alignment.links[alignment.starts[n] : alignment.starts[n + 1]].reshape(-1, width)


@compiled
def grow_diag_final_and(sources: Ints, targets: Ints, links: Bools) -> None:
    """Fill `links` from each target word's source and each source word's target (-1 for none)."""
    rows, columns = links.shape
    row_used, column_used = np.zeros(rows, np.bool_), np.zeros(columns, np.bool_)
    for i in range(rows):
        if targets[i] >= 0 and sources[targets[i]] == i:
            links[i, targets[i]] = row_used[i] = column_used[targets[i]] = True
    growing = True
    while growing:
        growing = False
        for cell in range(rows * columns):
            if not links[cell // columns, cell % columns]:
                continue
            for down, across in _NEIGHBOURS:
                i, j = cell // columns + down, cell % columns + across
                free = 0 <= i < rows and 0 <= j < columns and not (row_used[i] and column_used[j])
                if free and (sources[j] == i or targets[i] == j):
                    links[i, j] = row_used[i] = column_used[j] = growing = True
    for n in range(columns + rows):
        i, j = (sources[n], n) if n < columns else (n - columns, targets[n - columns])
        if min(i, j) >= 0 and not row_used[i] and not column_used[j]:
            links[i, j] = row_used[i] = column_used[j] = True


@compiled
def link_totals(links: Bools) -> Ints:
    """A summed-area table: cell (i, j) counts the links within the first i and j words."""
    totals = np.zeros((links.shape[0] + 1, links.shape[1] + 1), np.int64)
    for i in range(links.shape[0]):
        for j in range(links.shape[1]):
            totals[i + 1, j + 1] = links[i, j] + totals[i, j + 1] + totals[i + 1, j] - totals[i, j]
    return totals


@compiled_leaf
def consistency(totals: Ints, i: int, i_end: int, j: int, j_end: int) -> float:
    """The share of the links touching either span that lie inside both (1 in Och & Ney 2003)."""
    inside = totals[i_end, j_end] - totals[i, j_end] - totals[i_end, j] + totals[i, j]
    touching = totals[i_end, -1] - totals[i, -1] + totals[-1, j_end] - totals[-1, j] - inside
    return 1.0 if inside == touching > 0 else float(inside / max(touching, 1))


@compiled
def _symmetrise_all(alignment: Alignment, sources: Ints, targets: Ints) -> None:
    rows, columns = alignment.source.starts, alignment.target.starts
    for n in range(len(rows) - 1):
        grow_diag_final_and(
            sources[columns[n] : columns[n + 1]],
            targets[rows[n] : rows[n + 1]],
            links_of(alignment, n),
        )
