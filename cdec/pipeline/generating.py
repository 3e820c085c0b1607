"""Writing a text for each record of a stream, a window at a time."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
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
from cdec.records.limits import listing, quote
from cdec.records.meanings import without_private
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
    records, journal = iter(records), journal or Journal()
    if options.endpoint and not (options.faithful or options.buffer_size):
        records = _within_cap(records, options.max_requests)
    sample = [] if options.path else list(islice(records, options.buffer_size or _SAMPLE))
    if not (sample or options.path):
        return
    refuse_unknown_fields(sample, options, models)
    options = without_private_examples(options, models)
    unsure = 0  # texts with a word under the threshold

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
    known: Collection[str]
    if options.path:
        known = models.trained.codec.fields.ids
    else:
        pairs = (pair for record in sample for pair in (*record.fields, *record.columns))
        known = {normalise_name(name): None for name, _ in pairs}
    for name in options.named_fields if options.path or sample else ():
        if name not in known:
            raise CdecError(f"there is no field {quote(name)}; give one of {listing(known)}")


def without_private_examples(options: Options, models: Models) -> Options:
    """The examples were read before the wording file said what is private."""
    private = models.columns.private if options.examples else ()
    return replace(options, examples=tuple(without_private(e, private) for e in options.examples))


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
