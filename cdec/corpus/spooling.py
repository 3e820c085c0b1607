"""The first pass of preprocessing: copy the records, and split them if asked."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from cdec.errors import CdecError
from cdec.records import Record, RecordStream, normalise_name, record_from_line, record_to_line

_HELD_OUT_SHARE = 0.05
_HELD_OUT_LIMIT = 5000


def spool(records: Iterable[Record], path: Path) -> Counter[str]:
    """Write the records; count the field names of those that have a text."""
    names: Counter[str] = Counter()
    with path.open("wb") as out:
        for record in records:
            out.write(record_to_line(record))
            if record.references:
                names.update([name for name, _ in record.fields])
    return names


def without_ignored(records: RecordStream) -> Iterator[Record]:
    """Take the ignored columns out of each record's copy of its row, which is kept for output.

    An ignored value may also be part of a cell, if that was nested or a pair. So only the text,
    the id and the plain fields keep their cells, and any other field gets a column of its own.
    """
    for record in records:
        options = records.options
        if options.ignore_fields and record.columns:
            safe = {fact.name for fact in record.facts if not fact.path}
            safe |= {options.text_field or "", options.id_field or ""}
            named = [(normalise_name(heading), heading, cell) for heading, cell in record.columns]
            kept = [
                (name, heading, cell)
                for name, heading, cell in named
                if name not in options.ignore_fields and (name in safe or not cell)
            ]
            shown = {name for name, _, _ in kept}
            others = (field for field in record.fields if field[0] not in shown)
            record = replace(record, columns=(*(column[1:] for column in kept), *others))
        yield record


def spooled(path: Path, limit: int | None = None) -> Iterator[Record]:
    """Read spooled records back: all of them, or at most `limit`, evenly spaced."""
    with path.open("rb") as lines:
        step = 1
        if limit:
            step = max(1, -(-sum(1 for _ in lines) // limit))
            lines.seek(0)
        yield from map(record_from_line, islice(lines, 0, None, step))


def hold_out(train: Path, others: Sequence[Path], seed: int, name: str) -> Counter[str]:
    """Move some of `train` to each of `others`; count the field names that are left.

    The choice follows a hash of the fields, so rows of one record stay together and the order
    of a file's rows and columns does not matter.
    """
    hashes = array("Q", (_hash(record, seed) for record in spooled(train)))
    keys = np.frombuffer(hashes, np.uint64)
    distinct = np.unique(keys[keys > 0])
    if len(distinct) <= len(others):
        raise CdecError(
            f"{name}: has only {len(distinct)} different records with a text, too few to split; "
            "add rows, or give --validpref"
        )
    size = min(_HELD_OUT_LIMIT, max(1, round(_HELD_OUT_SHARE * len(distinct))))
    destinations = np.where(keys > 0, distinct.searchsorted(keys) // size, len(others))
    whole = train.rename(train.with_suffix(".whole"))
    with ExitStack() as stack:
        outs = [stack.enter_context(path.open("wb")) for path in others]

        def remaining() -> Iterator[Record]:
            for record, destination in zip(spooled(whole), destinations, strict=True):
                if destination < len(outs):
                    outs[destination].write(record_to_line(record))
                else:
                    yield record

        names = spool(remaining(), train)
    whole.unlink()
    return names


def _hash(record: Record, seed: int) -> int:
    """Hash a record's fields. One with no text, which could not be scored, gets 0."""
    if not record.references:
        return 0
    content = ascii((seed, sorted(record.fields))).encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "little") or 1
