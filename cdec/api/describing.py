"""Describe records with no trained model: by a wording, a language model or an endpoint."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from cdec.api.journal_entries import GenerationJournal
from cdec.api.writer_state import WriterState
from cdec.errors import CdecError
from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter
from cdec.faithful.requirements import editors_requirement
from cdec.faithful.untrained import prompted_stage, wording_stage
from cdec.phrases.record_table import RecordTable
from cdec.records import ReadOptions, Record, normalise_name, read_records
from cdec.records.limits import listing
from cdec.results import Generation
from cdec.search.settings import Settings
from cdec.verify.combiner import Auditor
from cdec.verify.loading import load_verifier
from cdec.writers.demands import NO_DEMANDS, Demands
from cdec.writers.endpoint import EndpointWriter
from cdec.writers.prompts import MOST_EXAMPLES, Prompts
from cdec.writers.wording.file import Wording, read_wording, to_toml
from cdec.writers.wording.judge import Judge
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.writer import WordingWriter
from cdec.writers.writer import Writer

if TYPE_CHECKING:
    from cdec.models.causal.model import LanguageModel

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Ranking a few sentences is easier than writing, and a fifth of the size does it as well.
JUDGE_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
WRITER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_SAMPLE = 200  # records read ahead, to see which field names a row
_MOST_COUNTED = 20_000  # records read ahead, to see whether an endpoint's cap allows them all
_SUPPORTED = 0.75  # the least share of an example's words that its record must support
_FIRST_WINDOW = 8  # records; the windows double, so that the first texts come soon


@dataclass(frozen=True, kw_only=True)
class Describer:
    """The fields are `cdec-generate`'s flags. Models are loaded when they are first needed."""

    wording: Path | None = None
    pretrained: str | None = None
    endpoint: str | None = None
    endpoint_model: str | None = None
    max_requests: int = 1000
    examples: Sequence[Record] = ()
    instruction: str = ""
    demands: Demands = NO_DEMANDS
    verifier: str | None = None
    device: str | None = None
    precision: str | None = None
    # The models and files that have been loaded. A copy made by `replace` shares them.
    loaded: dict[tuple[str, str], Any] = field(default_factory=dict)

    def load(self) -> None:
        """Load and check what the flags name. A default model still waits until it is needed."""
        if self.wording:
            self._read_wording(self.wording)
        if self.endpoint:
            self._prompted_writer(Prompts(self.demands, "", (), Wording()), Settings())
        elif self.pretrained:
            self._load(self.pretrained)

    def run(
        self,
        records: Iterable[Record],
        settings: Settings,
        buffer: int | None = None,
        journal: GenerationJournal | None = None,
    ) -> Iterator[tuple[Record, Generation]]:
        """Yield each record with its text. `buffer` is the most records to read ahead."""
        records = iter(records)
        if self.endpoint and not settings.faithful and not buffer:
            records = self._within_cap(records)
        sample = list(islice(records, buffer or _SAMPLE))
        if not sample:
            return
        self.demands.check_fields(field_names(sample))
        wording = self._wording_writer(sample)
        examples = self._supported_examples() if settings.faithful else self.examples
        prompts = Prompts(self.demands, self.instruction, examples, wording.wording)
        prompted = self._prompted_writer(prompts, settings)
        writer = prompted or wording
        if settings.faithful:
            writer = self._with_checks(prompted, prompts, wording, settings.threshold)
        journal, state = journal or GenerationJournal(), WriterState(wording, prompted)
        if not self.wording:
            journal.require_content("the first rows, which the wording was proposed from", sample)
        records, largest = chain(sample, records), buffer or settings.batch_size
        size = min(_FIRST_WINDOW, largest)
        try:
            while window := list(islice(records, size)):
                yield from zip(window, journal.generate(writer, window, state), strict=True)
                size = size if prompted else min(2 * size, largest)
        finally:
            if isinstance(prompted, EndpointWriter):
                prompted.log_usage()

    def write_wording(self, out: TextIO, records: Sequence[Record]) -> None:
        """Propose a wording file for the records. Their texts, if any, suggest phrases."""
        self.demands.check_fields(field_names(records))
        table = None
        if any(record.references for record in records):
            from cdec.phrases.record_learning import learn_record_table  # imports numba

            table = learn_record_table(records)
        writer = self._proposing_writer(records, table)
        out.write(to_toml(writer.propose(records), writer.examples))

    def _within_cap(self, records: Iterator[Record]) -> Iterator[Record]:
        """Refuse, before any request is paid for, a run that the cap is sure to stop."""
        ahead = list(islice(records, min(self.max_requests + 1, _MOST_COUNTED)))
        if sum(bool(record.fields) for record in ahead) > self.max_requests:
            raise CdecError(
                f"there are more records than the {self.max_requests:,} requests that may be sent; "
                "raise --max-requests"
            )
        return chain(ahead, records)

    def _supported_examples(self) -> list[Record]:
        """Leave out the examples that would teach a model to invent."""
        verdicts = self._auditor.audit_all((e, e.references[0]) for e in self.examples)
        shares = [fmean(word.supported for word in verdict.words) for verdict in verdicts]
        kept = [e for e, share in zip(self.examples, shares, strict=True) if share >= _SUPPORTED]
        if left_out := len(self.examples) - len(kept):
            logger.warning(
                "%d of %d examples say much that their records do not, and are not used",
                *(left_out, len(self.examples)),
            )
        return kept

    def _wording_writer(self, sample: Sequence[Record]) -> WordingWriter:
        if not self.wording:
            return self._proposing_writer(sample)
        writer = WordingWriter(self._read_wording(self.wording), self.demands)
        found = (topic for record in sample for topic in writer.topics(record))
        fields = {statement.field: None for topic in found for statement in topic.statements}
        if missing := [name for name in fields if name not in writer.wording.fields]:
            logger.warning(
                "%s has no sentence for these fields: %s", self.wording, listing(missing)
            )
        return writer

    def _proposing_writer(
        self, sample: Sequence[Record], table: RecordTable | None = None
    ) -> ProposingWriter:
        def supports(record: Record, text: str) -> bool:
            return not self._auditor.audit(record, text).spans

        name = self.pretrained or JUDGE_MODEL
        judge = self._once("judge", name, lambda: Judge(lambda: self._load(name)))
        return ProposingWriter(judge, supports, self.demands, sample, table)

    def _prompted_writer(self, prompts: Prompts, settings: Settings) -> Writer | None:
        """Return the writer of whole texts, if any flag asks for one."""
        if self.endpoint:
            return EndpointWriter(
                self.endpoint, self.endpoint_model, prompts, self.max_requests, settings.faithful
            )
        if not (self.pretrained or prompts.examples or self.instruction or settings.threshold):
            return None
        from cdec.writers.language_model import LanguageModelWriter  # imports torch

        model = self._load(self.pretrained or WRITER_MODEL)
        return LanguageModelWriter(model, prompts, settings.threshold, settings.every_threshold)

    def _with_checks(
        self, prompted: Writer | None, prompts: Prompts, wording: WordingWriter, threshold: float
    ) -> Writer:
        requirements = [editors_requirement(self.demands)]
        checker = Checker(self._auditor, threshold=threshold, requirements=requirements)
        if prompted is None:
            return FaithfulWriter(wording_stage(wording, checker))
        rewrites = 1 if self.endpoint else 0  # a small model does not learn from its faults
        # A wording adds no word of its own to a record's. A language model may, and so it gets
        # less benefit of the doubt.
        verifier = load_verifier(self.verifier, strict=True, device=self.device)
        strict = replace(checker, auditor=Auditor(verifier))
        main = prompted_stage(prompted, strict, prompts, rewrites)
        return FaithfulWriter(main, wording_stage(wording, checker))

    @cached_property
    def _auditor(self) -> Auditor:
        return Auditor(load_verifier(self.verifier, device=self.device))

    def _read_wording(self, path: Path) -> Wording:
        return self._once("wording", str(path), lambda: read_wording(path))

    def _load(self, name: str) -> "LanguageModel":
        from cdec.models.causal.model import LanguageModel
        from cdec.models.devices import choose_device

        device = choose_device(self.device, self.precision)
        return self._once("model", name, lambda: LanguageModel(name, device, self.precision))

    def _once(self, kind: str, name: str, load: Callable[[], T]) -> T:
        if (kind, name) not in self.loaded:
            self.loaded[kind, name] = load()
        found: T = self.loaded[kind, name]
        return found


def field_names(records: Sequence[Record]) -> dict[str, None]:
    """List the records' fields, with any column that is blank in all of them."""
    pairs = (pair for record in records for pair in (*record.fields, *record.columns))
    return {normalise_name(name): None for name, _ in pairs}


def read_examples(path: str | os.PathLike[str], options: ReadOptions) -> list[Record]:
    records = read_records(os.fspath(path), need_text=True, remembered=options)
    return first_examples(records, os.fspath(path))


def first_examples(records: Iterable[Record], name: str) -> list[Record]:
    """Take the first few records that have a text."""
    examples = list(islice((record for record in records if record.references), MOST_EXAMPLES))
    if not examples:
        raise CdecError(f"{name}: no record has a text; give --examples a table with a text column")
    return examples
