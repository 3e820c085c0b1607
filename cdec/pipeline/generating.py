"""Writing a text for each record of a stream, a window at a time."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice, repeat

from cdec.errors import CdecError
from cdec.journal import Journal
from cdec.options import Options
from cdec.pipeline.models import Models
from cdec.pipeline.writers import make_writer
from cdec.records import Record, normalise_name
from cdec.results import Generation
from cdec.writers.threshold import weakest
from cdec.writers.writer import Writer, best_texts

logger = logging.getLogger(__name__)

_SAMPLE = 200  # records read ahead, to see which field names a row
_MOST_COUNTED = 20_000  # records read ahead, to see whether an endpoint's cap allows them all
_BATCHES_SORTED = 16  # a trained model's records are sorted by length within this many batches
_FIRST_WINDOW = 8  # records
_MOST_EXAMPLES = 8


def generate(
    records: Iterable[Record],
    options: Options,
    models: Models,
    journal: Journal | None = None,
    *,
    tokens: bool = True,
) -> Iterator[tuple[Record, Generation]]:
    """Yield each record with its text.

    Without `tokens` the texts lack them, which makes a journal far smaller.
    """
    records, journal, sample, unsure = iter(records), journal or Journal(), [], 0
    if options.endpoint and not (options.faithful or options.buffer_size):
        records = _within_cap(records, options.max_requests)
    if not options.path and not (sample := list(islice(records, options.buffer_size or _SAMPLE))):
        return
    refuse_unknown_fields(sample, options, models)

    def write(writer: Writer, window: list[Record]) -> list[Generation]:
        nonlocal unsure
        texts = best_texts(writer, window)
        unsure += sum(weakest(text) < options.threshold for text in texts)
        return texts if tokens else [replace(text, tokens=()) for text in texts]

    with ExitStack() as at_end:
        writer = make_writer(options, models, sample, journal, at_end)
        records = chain(sample, records)
        for size in _window_sizes(options):
            if not (window := list(islice(records, size))):
                break
            rows = [(record, ()) for record in window]
            texts = journal.results(rows, partial(write, writer, window), list[Generation])
            yield from zip(window, texts, strict=True)
    if unsure:
        logger.warning(
            "%d texts keep a word under the threshold, since no sentence was found without it",
            unsure,
        )


def refuse_unknown_fields(sample: Sequence[Record], options: Options, models: Models) -> None:
    """Refuse to demand a field that the trained model, or else these records, never had."""
    if options.path:
        options.refuse_unknown_fields(models.trained.codec.fields.ids)
    elif sample:
        pairs = (pair for record in sample for pair in (*record.fields, *record.columns))
        options.refuse_unknown_fields({normalise_name(name): None for name, _ in pairs})


def first_examples(records: Iterable[Record], name: str) -> tuple[Record, ...]:
    """Take the first few records that have a text, for `Options.examples`."""
    examples = tuple(islice((record for record in records if record.references), _MOST_EXAMPLES))
    if not examples:
        raise CdecError(f"{name}: no record has a text; give --examples a table with a text column")
    return examples


def _window_sizes(options: Options) -> Iterator[int]:
    """Yield how many records to take at a time. A wording's first texts should come soon."""
    if options.path:
        return repeat(options.buffer_size or _BATCHES_SORTED * options.batch_size)
    largest = options.buffer_size or options.batch_size
    if options.is_prompted:
        return repeat(min(_FIRST_WINDOW, largest))
    return (min(_FIRST_WINDOW * n, largest) for n in count(1))


def _within_cap(records: Iterator[Record], most: int) -> Iterator[Record]:
    """Refuse, before any request is paid for, a run that the cap is sure to stop."""
    ahead = list(islice(records, min(most + 1, _MOST_COUNTED)))
    if sum(bool(record.fields) for record in ahead) > most:
        raise CdecError(
            f"there are more records than the {most:,} requests that may be sent; "
            "raise --max-requests"
        )
    return chain(ahead, records)
