"""The second pass of preprocessing: encode the spooled records as arrays of ids."""

import multiprocessing
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from cdec.corpus.folder import Integers, SplitFiles
from cdec.records import record_from_line
from cdec.text.codec import Codec
from cdec.text.paragraphs import running_text
from cdec.text.words import fold

_CHUNK_BYTES = 1 << 20
_CHUNKS_FOR_WORKERS = 8  # under this, starting processes costs more than it saves


class _Chunk(NamedTuple):
    sources: bytes
    targets: bytes
    record_sizes: Integers  # (records, 2): bytes and source rows
    pair_sizes: Integers  # (pairs, 2): target ids, and the record's number in the chunk
    counts: Counter[str]


def id_type(codec: Codec) -> str:
    largest = max(len(codec.words), len(codec.fields), codec.writable + codec.max_source + 1)
    return "<u2" if largest < 1 << 16 else "<i4"


def encode_split(files: SplitFiles, codec: Codec, workers: int) -> dict[str, int]:
    """Write the split's arrays, and return its counts."""
    counts: Counter[str] = Counter(records=0, pairs=0)
    longest = np.zeros(2, np.int64)
    files.array("records").parent.mkdir(exist_ok=True)
    if files.records.stat().st_size < _CHUNKS_FOR_WORKERS * _CHUNK_BYTES:
        workers = 1
    with ExitStack() as stack:
        lines = stack.enter_context(files.records.open("rb"))
        records, pairs, sources, targets = (
            stack.enter_context(files.array(part).open("wb"))
            for part in ("records", "pairs", "sources", "targets")
        )
        record_end, target_end = np.zeros(2, "<i8"), 0
        records.write(record_end.tobytes())
        pairs.write(record_end.tobytes())
        for chunk in _encode_chunks(
            iter(lambda: lines.readlines(_CHUNK_BYTES), []), codec, workers
        ):
            ends = record_end + chunk.record_sizes.cumsum(0)
            sizes, owners = chunk.pair_sizes.T
            index = np.stack([target_end + sizes.cumsum(), owners + counts["records"]], 1)
            records.write(ends.astype("<i8").tobytes())
            pairs.write(index.astype("<i8").tobytes())
            sources.write(chunk.sources)
            targets.write(chunk.targets)
            record_end, target_end = ends[-1], target_end + int(sizes.sum())
            counts.update(chunk.counts)
            longest = np.maximum(longest, [chunk.record_sizes[:, 1].max(), sizes.max(initial=1)])
    return {**counts, "longest_record": int(longest[0]) - 1, "longest_text": int(longest[1]) - 1}


def _encode_chunks(chunks: Iterable[list[bytes]], codec: Codec, workers: int) -> Iterator[_Chunk]:
    if workers == 1:
        yield from (_encode(lines, codec) for lines in chunks)
        return
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, spawn, _start_worker, (codec,)) as pool:
        waiting: deque[Future[_Chunk]] = deque()  # `map` would read the whole file ahead
        for lines in chunks:
            waiting.append(pool.submit(_encode_in_worker, lines))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


_worker_codec: Codec


def _start_worker(codec: Codec) -> None:
    global _worker_codec
    _worker_codec = codec


def _encode_in_worker(lines: list[bytes]) -> _Chunk:
    return _encode(lines, _worker_codec)


def _encode(lines: list[bytes], codec: Codec) -> _Chunk:
    counts: Counter[str] = Counter(records=len(lines))
    sources, targets, record_sizes, pair_sizes = [], [], [], []
    dtype = id_type(codec)
    for number, line in enumerate(lines):
        record = record_from_line(line)
        source = codec.encode_record(record)
        sources.append(source.ids.astype(dtype).tobytes())
        record_sizes.append((len(line), len(source.ids)))
        counts["fields"] += len(record.fields)
        counts["record_units"] += len(source.units)
        counts["cut_records"] += source.cut
        counts["without_text"] += not record.references
        present = codec.present(source)
        for text in record.references:
            words = codec.text_words(running_text(text), present)
            units = codec.units(words)
            target = codec.encode_text(units, source)
            targets.append(target.astype(dtype).tobytes())
            pair_sizes.append((len(target), number))
            content = [word for word in map(fold, words) if word[0].isalnum()]
            counts["pairs"] += 1
            counts["text_units"] += len(target) - 1
            counts["cut_texts"] += len(units) > codec.max_target
            counts["words"] += len(content)
            counts["words_not_in_record"] += len(content) - sum(map(present.__contains__, content))
    pairs = np.array(pair_sizes, np.int64).reshape(-1, 2)
    return _Chunk(b"".join(sources), b"".join(targets), np.array(record_sizes), pairs, counts)
