"""Choose the decoder's cost of reordering, with no tuning set, from the training alignments."""

import numpy as np

from cdec.phrases.alignment import Alignment, links_of

_SAMPLE = 2000  # sentence pairs
# Shares of swapped words, and the cost of a jump over one word at each. docs/phrases.md has the
# measurements. In a random order, half are swapped.
_SWAPPED, _COSTS = (0.2, 0.4), (0.8, 0.05)


def swapped_share(alignment: Alignment) -> float:
    """The share of pairs of target words whose source words stand in the other order."""
    size, shares = len(alignment.starts) - 1, []
    for n in range(0, size, -(-size // _SAMPLE)):
        links = links_of(alignment, n)
        linked = links[:, links.any(0)]
        places = np.arange(len(links)) @ linked / linked.sum(0)
        earlier, later = np.triu_indices(len(places), 1)
        if len(earlier):
            shares.append(np.mean(places[earlier] > places[later]))
    return float(np.mean(shares)) if shares else 0.0


def distortion_weight(swapped: float) -> float:
    """Jumps cost much between languages of like order, and little where most words must move."""
    return -round(float(np.exp(np.interp(swapped, _SWAPPED, np.log(_COSTS)))), 3)
