"""Making a text pay for what it ends without."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cdec.models.step import Decoding, WordScores
from cdec.text.vocabulary import EOS, UNK

_COST, _MOST_COST = 3.0, 5.0  # nats. With no bound, a text would run on after what it cannot say.


class Owing:
    """A `Decoding` in which ending is less likely for each thing that is still to be said.

    A reward for saying it would hurry the text; a cost at the end only keeps the search going.
    """

    def __init__(
        self, decoding: Decoding, owed: Sequence[Sequence[Sequence[int]]], device: torch.device
    ) -> None:
        """`owed` has, for each of a record's G things, the ids of which any one says it."""
        self._decoding = decoding
        things = max(1, *map(len, owed))
        width = max((len(ids) for own in owed for ids in own), default=1)
        table = torch.full((len(owed), things, width), -1)
        for b, own in enumerate(owed):
            for g, ids in enumerate(own):
                table[b, g, : len(ids)] = torch.tensor(ids)
        self._ids = table.to(device)  # (B, G, ·)
        self._owed = self._ids[:, None, :, 0] >= 0  # (B, K, G)

    def weights(self) -> Tensor:
        weights = self._decoding.weights()
        kept = torch.exp(-(_COST * self._owed.sum(-1)).clamp(max=_MOST_COST))
        # The search never writes <unk>, so no word grows likelier.
        weights[..., UNK] += weights[..., EOS] * (1 - kept)
        weights[..., EOS] *= kept
        return weights

    def advance(self, parents: Tensor, ids: Tensor) -> WordScores:
        said = (self._ids[:, None] == ids[..., None, None]).any(-1)
        self._owed = self._owed.gather(1, parents[..., None].expand_as(said)) & ~said
        return self._decoding.advance(parents, ids)

    def keep(self, records: Tensor) -> None:
        self._ids, self._owed = self._ids[records], self._owed[records]
        self._decoding.keep(records)
