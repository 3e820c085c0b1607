"""A split that is encoded on demand, by a codec other than the one it was binarised with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cdec.corpus.folder import Integers, Split
from cdec.records import Record
from cdec.text.codec import Codec
from cdec.text.paragraphs import running_text

_MOST_MEASURED = 50_000  # pairs


class Recoded:
    """A stand-in for `Split`. `records`, if given, replace the split's own.

    Sizes are used only for batching, so a large split keeps its stored sizes as estimates.
    """

    def __init__(self, split: Split, codec: Codec, records: Sequence[Record] | None = None) -> None:
        self.name, self.codec = split.name, codec
        self.record = split.record if records is None else records.__getitem__
        self.owners = split.owners
        self._sizes = split.source_sizes(), split.target_sizes()
        count = len(self._sizes[0] if records is None else records)
        if records is not None:
            self.owners = np.arange(count).repeat([len(record.references) for record in records])
        if records is not None or len(self.owners) <= _MOST_MEASURED:
            self._sizes = (
                np.array([len(self.source(record)) for record in range(count)], np.int64),
                np.array([len(self.target(pair)) for pair in range(len(self.owners))], np.int64),
            )

    def source_sizes(self) -> Integers:
        return self._sizes[0]

    def target_sizes(self) -> Integers:
        return self._sizes[1]

    def source(self, record: int) -> Integers:
        return self.codec.encode_record(self.record(record)).ids

    def pair(self, pair: int) -> Record:
        """Return the pair's record, with only the pair's text."""
        owner = int(self.owners[pair])
        record = self.record(owner)
        text = record.references[pair - int(np.searchsorted(self.owners, owner))]
        return replace(record, references=(text,))

    def target(self, pair: int) -> Integers:
        codec = self.codec
        source = codec.encode_record(self.pair(pair))
        words = codec.text_words(running_text(source.record.references[0]), codec.present(source))
        return codec.encode_text(codec.units(words), source)
