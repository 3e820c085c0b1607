"""The generator for writers that need no training: wordings, language models and endpoints."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property

from cdec.api.describing import Describer, field_names
from cdec.api.library.generator import Generator
from cdec.records import Record
from cdec.results import Generation
from cdec.search.settings import Settings


class UntrainedGenerator(Generator):
    """Each call is a run of its own, as of the command. Only the loaded models are kept."""

    def _write(
        self, records: Iterable[Record], settings: Settings
    ) -> Iterator[tuple[Record, Generation]]:
        describer = replace(self._describer, verifier=settings.verifier)
        # A language model finds its words' confidences only when it is asked for every threshold.
        return describer.run(records, replace(settings, every_threshold=True))

    def _check_demands(self, records: Sequence[Record]) -> None:
        if records:
            self._options.demands.check_fields(field_names(records))

    @cached_property
    def _describer(self) -> Describer:
        self._check_files()
        given = {
            field.name: getattr(self._options, field.name, None) for field in fields(Describer)
        }
        return Describer(**{name: value for name, value in given.items() if value})
