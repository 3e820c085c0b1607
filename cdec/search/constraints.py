"""Constraints on the search: only allowed words, each whole, and rewards for coverage."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cdec.text.vocabulary import EOS

WordIds = tuple[int, ...]  # output ids


class Trie:
    """Words as a prefix tree. No id that starts a word also continues one."""

    def __init__(self, words: Iterable[WordIds]) -> None:
        self.words = set(filter(None, words))
        self.starts = np.array(list({word[0] for word in self.words}), np.int64)
        self.following: dict[WordIds, set[int]] = {}
        for word in self.words:
            for size in range(1, len(word)):
                self.following.setdefault(word[:size], set()).add(word[size])


class Constraints(NamedTuple):
    """One record's allowed-word trie and coverage rewards."""

    trie: Trie  # its words, beyond those that are always allowed
    rewards: Sequence[tuple[float, Sequence[int]]]  # each is given once, for any of its ids


class ConstraintProcessor:
    """Applies B records' constraints to K prefixes each, in step with a `Decoding`."""

    def __init__(
        self,
        always: Trie,
        constraints: Sequence[Constraints],
        threshold: float,
        device: torch.device,
    ) -> None:
        self.threshold = threshold  # no id may have less confidence
        self._always, self._own = always, [own.trie for own in constraints]
        self._spells = any(trie.following for trie in (always, *self._own))
        # The last word of each prefix.
        self._unfinished: list[list[WordIds]] = [[()] for _ in constraints]
        self._starts: Tensor | None = None  # (B, 1, X)
        cues = [sorted({id_ for _, ids in own.rewards for id_ in ids}) for own in constraints]
        groups = max(len(own.rewards) for own in constraints)
        cue_ids = np.zeros((len(constraints), max(1, *map(len, cues))), np.int64)
        values = np.zeros((*cue_ids.shape, max(1, groups)), np.float32)
        for b, own in enumerate(constraints):
            cue_ids[b, : len(cues[b])] = cues[b]
            for g, (reward, ids) in enumerate(own.rewards):
                values[b, np.searchsorted(cues[b], ids), g] = reward
        self._cues = torch.from_numpy(cue_ids).to(device)  # (B, C)
        self._values = torch.from_numpy(values).to(device)  # (B, C, G)
        # (B, 1): scores start this far down, so that they stay negative as a length penalty needs.
        self.at_stake = self._values.amax(1).sum(1, keepdim=True)
        self._open = torch.ones_like(self._values[:, :1])  # (B, K, G): 1 for a reward not yet won

    def steer(self, weights: Tensor) -> None:
        """Zero the (B, K, X) weights of what is not allowed, and raise those that win a reward."""
        if self._starts is None:
            starts = np.zeros((len(weights), 1, weights.shape[-1]), np.float32)
            starts[..., self._always.starts] = starts[..., EOS] = 1
            for b, trie in enumerate(self._own):
                starts[b, 0, trie.starts] = 1
            self._starts = torch.from_numpy(starts).to(weights)
        self._restrict(weights, self._starts)
        # (B, K, C): a word that two fields share wins only the larger reward.
        gains = (self._open[:, :, None] * self._values[:, None]).amax(-1)
        cues = self._cues[:, None].expand_as(gains)
        weights.scatter_(-1, cues, weights.gather(-1, cues) * gains.exp())

    def advance(self, parents: Tensor, ids: Tensor) -> Tensor:
        """Follow the chosen ids, and return the (B, K) reward that `steer` put on each."""
        cued, cue = (ids[..., None] == self._cues[:, None]).max(-1)  # (B, K)
        rows = torch.arange(len(ids), device=ids.device)[:, None], parents
        offered = self._values[rows[0], cue] * cued[..., None] * self._open[rows]  # (B, K, G)
        gain, group = offered.max(-1, keepdim=True)
        self._open = self._open[rows].scatter(
            -1, group, (gain == 0) * self._open[rows].gather(-1, group)
        )
        if self._spells:
            moves = zip(self._own, self._unfinished, parents.tolist(), ids.tolist(), strict=True)
            self._unfinished = [
                [self._extended(own, words[k], id_) for k, id_ in zip(ks, row, strict=True)]
                for own, words, ks, row in moves
            ]
        return gain[..., 0]

    def keep(self, records: Tensor) -> None:
        assert self._starts is not None
        self._starts, self._cues = self._starts[records], self._cues[records]
        self._values, self._open = self._values[records], self._open[records]
        kept = records.tolist()
        self._own = [self._own[b] for b in kept]
        self._unfinished = [self._unfinished[b] for b in kept]

    def _following(self, own: Trie, word: WordIds) -> set[int]:
        return own.following.get(word, set()) | self._always.following.get(word, set())

    def _extended(self, own: Trie, word: WordIds, id_: int) -> WordIds:
        return (*word, id_) if id_ in self._following(own, word) else (id_,)

    def _restrict(self, weights: Tensor, starts: Tensor) -> None:
        """Allow a new word to start only where the last one is whole."""
        if not self._spells:
            weights *= starts
            return
        places, size = [], weights.shape[-1]
        whole: list[bool] = []
        for own, words in zip(self._own, self._unfinished, strict=True):
            for word in words:
                places += [len(whole) * size + id_ for id_ in self._following(own, word)]
                whole.append(not word or word in own.words or word in self._always.words)
        index = torch.tensor(places, dtype=torch.long, device=weights.device)
        continuing = weights.view(-1)[index]
        weights *= starts
        weights *= weights.new_tensor(whole).view(len(weights), -1, 1)
        weights.view(-1)[index] = continuing
