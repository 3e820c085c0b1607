"""Load a trained model and generate text with it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from cdec.api.journal_entries import GenerationJournal
from cdec.api.library.generator import Generator
from cdec.api.writer_options import WriterOptions
from cdec.confident.writing import TrainedWriter
from cdec.models.devices import PRECISIONS, choose_device
from cdec.records import ReadOptions, Record
from cdec.results import Generation, Token
from cdec.search.settings import Settings
from cdec.store.folder import load_model
from cdec.store.trained import Trained
from cdec.text.piece_codec import ReadsPieces
from cdec.writers.demands import NO_DEMANDS, Demands
from cdec.writers.model import force
from cdec.writers.threshold import weakest

if TYPE_CHECKING:
    from cdec.writers.wording.file import Wording

logger = logging.getLogger(__name__)

_BATCHES_BUFFERED = 16  # records are sorted by length within this many batches
_NAMES_KEPT = 20


def load(
    path: str | Path,
    *,
    device: str | None = None,
    precision: str | None = None,
    phrases: str | Path | None = None,
) -> "TrainedGenerator":
    """Open a model folder or a checkpoint. The arguments are as in `cdec.load`."""
    table = Path(phrases) if phrases else None
    options = WriterOptions(path=Path(path), device=device, precision=precision, phrases=table)
    return TrainedGenerator(options)


class TrainedGenerator(Generator):
    """A trained model. An unpickled one loads it again when it is first used."""

    def __init__(self, options: WriterOptions) -> None:
        super().__init__(options)
        _ = self._loaded, self._wording  # so that a mistake shows now

    @cached_property
    def _loaded(self) -> tuple[Trained, torch.dtype]:
        self._check_files()
        options = self._options
        assert options.path
        where = choose_device(options.device, options.precision)
        trained = load_model(options.path)
        precision = trained.prepare(where, options.precision)
        if options.phrases:
            from cdec.phrases.folder import load_record_table
            from cdec.verify.statistics.corpus import with_table

            table = load_record_table(options.phrases)
            trained = replace(trained, evidence=with_table(trained.evidence, table))
        return trained, PRECISIONS[precision]

    @cached_property
    def _wording(self) -> "Wording | None":
        if not self._options.wording:
            return None
        from cdec.writers.wording.file import read_wording  # its word lists load slowly

        self._check_files()
        return read_wording(self._options.wording)

    @property
    def _trained(self) -> Trained:
        return self._loaded[0]

    @property
    def _remembered(self) -> ReadOptions:
        return self._trained.reader

    def _check_demands(self, records: Sequence[Record]) -> None:
        self._options.demands.check_fields(self._trained.codec.fields.ids)

    def _write(
        self, records: Iterable[Record], settings: Settings
    ) -> Iterator[tuple[Record, Generation]]:
        return self._run(records, settings, None, self._options.demands, self._wording)

    def _run(
        self,
        records: Iterable[Record],
        settings: Settings,
        buffer: int | None = None,
        demands: Demands = NO_DEMANDS,
        wording: "Wording | None" = None,
        journal: GenerationJournal | None = None,
        kind: type[TrainedWriter] = TrainedWriter,
    ) -> Iterator[tuple[Record, Generation]]:
        journal = journal or GenerationJournal()
        codec, records = self._trained.codec, iter(records)
        unknown: dict[str, None] = {}
        demands.check_fields(codec.fields.ids)
        if settings.faithful and self._trained.evidence is None:
            logger.warning("this model stores no evidence, so the check is weak; train it again")
        writer = kind(self._trained, settings, demands, wording)
        model, unsure = writer.model, 0
        while window := list(islice(records, buffer or _BATCHES_BUFFERED * settings.batch_size)):
            for name in (name for record in window for name, _ in record.fields):
                if name not in codec.fields.ids and len(unknown) <= _NAMES_KEPT:
                    unknown[name] = None
            with self._autocast():
                generations = journal.generate(writer, window)
            unsure += sum(weakest(text) < settings.threshold for text in generations)
            yield from zip(window, generations, strict=True)
        if unknown and not isinstance(codec, ReadsPieces):  # pieces can spell any name
            more = " and more" if len(unknown) > _NAMES_KEPT else ""
            names = ", ".join(islice(unknown, _NAMES_KEPT))
            logger.warning("fields never seen in training, read without names: %s%s", names, more)
        if model.cut:
            logger.warning(
                "%d records are longer than the model's limit of %d words; "
                "their longest values were cut",
                *(model.cut, codec.max_source),
            )
        if model.empty:
            logger.warning("%d records are empty, and so are their texts", model.empty)
        if unsure:
            logger.warning(
                "%d texts keep a word under the threshold, since no sentence was found without it",
                unsure,
            )

    def _force(
        self, records: Iterable[Record], texts: Iterable[str]
    ) -> Iterator[tuple[Token, ...]]:
        """For each text, its words with the model's confidence in them."""
        pairs = zip(records, texts, strict=True)
        while batch := list(islice(pairs, Settings.batch_size)):
            with self._autocast():
                tokens = force(self._trained, *zip(*batch, strict=True))
            yield from tokens

    def _autocast(self) -> torch.autocast:
        trained, precision = self._loaded
        half = precision != torch.float32
        return torch.autocast(trained.device.type, precision if half else None, half)
