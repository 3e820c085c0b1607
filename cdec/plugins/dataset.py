"""A binarised split as a fairseq dataset."""

from typing import Any

import numpy as np
import torch
from fairseq.data import FairseqDataset, data_utils

from cdec.corpus.folder import Integers, Split
from cdec.corpus.recoding import Recoded
from cdec.models.batching import pad
from cdec.records import Record
from cdec.text.piece_codec import ReadsPieces
from cdec.text.vocabulary import EOS

_NO_TEXT = np.array([EOS])
Item = tuple[int, int, Integers, Integers]  # the numbers of a record and a pair, and their ids


class RecordDataset(FairseqDataset):
    """For training an item is a record with one of its texts; otherwise, with its first."""

    def __init__(self, split: Split | Recoded, training: bool, limit: int | None = None) -> None:
        self.split = split
        self._training = training
        self._pieces = isinstance(split, Recoded) and isinstance(split.codec, ReadsPieces)
        owners, source_sizes = split.owners, split.source_sizes()
        if training:
            self._records, self._pairs = owners, np.arange(len(owners))
        else:
            self._pairs = np.full(len(source_sizes), -1)
            with_text, first = np.unique(owners, return_index=True)
            self._pairs[with_text] = first
            self._records = np.arange(len(source_sizes))
            if limit:  # validation needs references
                self._records = with_text[:: -(-len(with_text) // limit) or 1]
                self._pairs = self._pairs[self._records]
        targets = np.append(split.target_sizes(), 1)[self._pairs]
        self.sizes = np.stack([source_sizes[self._records], targets], 1)

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, index: int) -> Item:
        record, pair = int(self._records[index]), int(self._pairs[index])
        target = self.split.target(pair) if pair >= 0 else _NO_TEXT
        return record, pair, self.split.source(record), target

    def records(self) -> list[Record]:
        return list(map(self.split.record, self._records))

    def collater(self, items: list[Item]) -> dict[str, Any]:
        if not items:
            return {}
        records, pairs, sources, targets = zip(*items, strict=True)
        return {
            "id": torch.tensor(records),
            "pairs": torch.tensor(pairs),
            "nsentences": len(items),
            "ntokens": sum(map(len, targets)),
            "net_input": {"source": pad(sources)},
            "target": pad(targets),
            "split": self.split.name,
            "key": hash(records),
        }

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index].max())

    def size(self, index: int) -> tuple[int, int]:
        return int(self.sizes[index, 0]), int(self.sizes[index, 1])

    def ordered_indices(self) -> Integers:
        """Similar lengths go together, to save padding; the noise varies the batches."""
        if not self._training:
            return np.argsort(self.sizes[:, 0], kind="stable")
        if self._pieces:
            # Here the record costs most. Among near equals, the text decides.
            noisy = self.sizes[:, 0] * np.random.uniform(1, 1.1, len(self))
            group = noisy.argsort().argsort() // 64
            return np.lexsort((self.sizes[:, 1], group))
        # A step of the decoder costs about as much as four words of the record.
        cost = self.sizes[:, 0] + 4 * self.sizes[:, 1]
        return np.argsort(cost * np.random.uniform(1, 1.3, len(cost)), kind="stable")

    def filter_indices_by_size(self, indices: Integers, _: Any) -> tuple[Integers, list[int]]:
        return indices, []  # preprocessing has cut what was too long

    def batch_by_size(
        self, indices: Integers, max_tokens: int | None, max_sentences: int | None, **_: Any
    ) -> Any:
        """Asked for batches in multiples, as it is by default, fairseq drops the last records."""
        sizes = self.sizes[indices].max(1).clip(max=max_tokens or 1 << 30).astype(np.int64)
        return data_utils.batch_by_size(indices, None, sizes, max_tokens, max_sentences)
