"""Load a trained model and generate text with it."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from cdec.api.journal_entries import GenerationJournal
from cdec.errors import CdecError
from cdec.records import Record, records_from_objects
from cdec.results import Generation, Token
from cdec.search.settings import Settings
from cdec.store.folder import load_model
from cdec.store.trained import Trained
from cdec.writers.demands import NO_DEMANDS, Demands
from cdec.writers.model import ModelWriter, force
from cdec.writers.writer import Writer

if TYPE_CHECKING:
    from cdec.writers.wording.file import Wording

logger = logging.getLogger(__name__)

_PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_PRECISIONS["int8"] = torch.float32  # between the linear layers
_BATCHES_BUFFERED = 16  # records are sorted by length within this many batches
_NAMES_KEPT = 20


def load(
    path: str | os.PathLike[str],
    *,
    device: str | None = None,
    precision: str | None = None,
    phrases: str | os.PathLike[str] | None = None,
) -> "Generator":
    """Open a model folder or a checkpoint. `device` is CUDA when there is one, else the CPU.

    `precision` is fp32, bf16, fp16 or int8; by default, what the model folder records.
    `phrases` is a record table from `cdec-phrases train`: more evidence for `faithful`.
    """
    if precision not in (None, *_PRECISIONS):
        raise CdecError(f"precision is {precision!r}; it must be one of {', '.join(_PRECISIONS)}")
    where = choose_device(device, precision)
    trained = load_model(Path(path))
    precision = trained.prepare(where, precision)
    if phrases is not None:
        from cdec.phrases.folder import load_record_table
        from cdec.verify.statistics.corpus import with_table

        table = load_record_table(Path(phrases))
        trained = replace(trained, evidence=with_table(trained.evidence, table))
    return Generator(trained, _PRECISIONS[precision])


def choose_device(device: str | None, precision: str | None) -> torch.device:
    try:
        where = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    except RuntimeError as error:
        raise CdecError(f"device is {device!r}; give cpu, cuda, or one such as cuda:1") from error
    if where.type == "cuda" and not torch.cuda.is_available():
        raise CdecError("there is no CUDA device; use the CPU")
    if where.type == "cpu" and precision == "fp16":
        raise CdecError("fp16 needs a GPU; use bf16 or fp32 on a CPU")
    return where


class Generator:
    """A trained model. Get one from `load`; the constructor is not public."""

    def __init__(self, trained: Trained, precision: torch.dtype) -> None:
        self._trained = trained
        self._precision = precision

    def generate(self, records: Iterable[Any], **options: Any) -> list[Generation]:
        """One result for each record, in order. The arguments are those of `stream`."""
        return list(self.stream(records, **options))

    def stream(
        self,
        records: Iterable[Any],
        *,
        threshold: float = Settings.threshold,
        faithful: bool = Settings.faithful,
        verifier: str | os.PathLike[str] | None = None,
        beam: int = Settings.beam,
        nbest: int = Settings.nbest,
        lenpen: float | None = Settings.lenpen,
        min_len: int | None = Settings.min_len,
        max_len: int | None = Settings.max_len_b,
        no_repeat_ngram_size: int = Settings.no_repeat_ngram_size,
        batch_size: int = Settings.batch_size,
    ) -> Iterator[Generation]:
        """Like `generate`, but lazy, in bounded memory. `records` are dicts or a DataFrame.

        No word of a text has less confidence than `threshold`. The default model writes another
        sentence to achieve that, or none; one in the paper's form deletes the word. With
        `faithful`, each result has a `status`; `verifier` is "learned", "matching" or a folder.
        """
        settings = Settings(
            threshold=threshold,
            faithful=faithful,
            verifier=None if verifier is None else os.fspath(verifier),
            beam=beam,
            nbest=nbest,
            lenpen=lenpen,
            min_len=min_len,
            max_len_b=max_len,
            no_repeat_ngram_size=no_repeat_ngram_size,
            batch_size=batch_size,
        )
        read = records_from_objects(records, remembered=self._trained.reader)
        return (generation for _, generation in self._run(read, settings))

    def _run(
        self,
        records: Iterable[Record],
        settings: Settings,
        buffer: int | None = None,
        demands: Demands = NO_DEMANDS,
        wording: "Wording | None" = None,
        journal: GenerationJournal | None = None,
    ) -> Iterator[tuple[Record, Generation]]:
        journal = journal or GenerationJournal()
        codec, records = self._trained.codec, iter(records)
        unknown: dict[str, None] = {}
        demands.check_fields(codec.fields.ids)
        model = ModelWriter(self._trained, settings)
        writer = _with_checks(model, demands, wording) if settings.faithful else model
        while window := list(islice(records, buffer or _BATCHES_BUFFERED * settings.batch_size)):
            for name in (name for record in window for name, _ in record.fields):
                if name not in codec.fields.ids and len(unknown) <= _NAMES_KEPT:
                    unknown[name] = None
            with self._autocast():
                generations = journal.generate(writer, window)
            yield from zip(window, generations, strict=True)
        if unknown:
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
        if model.unsure:
            logger.warning(
                "%d texts are empty: no sentence was found with every word over the threshold",
                model.unsure,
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
        half = self._precision != torch.float32
        return torch.autocast(self._trained.device.type, self._precision if half else None, half)


def _with_checks(model: ModelWriter, demands: Demands, wording: "Wording | None") -> Writer:
    from cdec.faithful.trained import faithful_writer  # the verifier loads slowly

    if model.trained.evidence is None:
        logger.warning("this model stores no evidence, so the check is weak; train it again")
    return faithful_writer(model, demands, wording)
