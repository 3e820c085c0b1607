"""The generator for writers that need no training: wordings, language models and endpoints."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from itertools import accumulate

from cdec.api.describing import Describer, field_names
from cdec.api.library.generator import Generator
from cdec.records import Fact, ReadOptions, Record, RecordStream, normalise_name
from cdec.results import Generation
from cdec.search.settings import Settings


class UntrainedGenerator(Generator):
    """Each call is a run of its own, as of the command. Only the loaded models are kept."""

    def _write(
        self, records: Iterable[Record], settings: Settings
    ) -> Iterator[tuple[Record, Generation]]:
        describer = replace(self._describer, verifier=settings.verifier)
        if describer.examples and isinstance(records, RecordStream):
            ignored = set(records.options.ignore_fields)
            describer = replace(
                describer, examples=[_without(e, ignored) for e in describer.examples]
            )
        # A language model finds its words' confidences only when it is asked for every threshold.
        return describer.run(records, replace(settings, every_threshold=True))

    @property
    def _remembered(self) -> ReadOptions:
        path = self._options.wording
        worded = self._describer._read_wording(path).named_fields if path else ()
        return ReadOptions(fields=(*self._options.demands.named_fields, *worded))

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


def _without(record: Record, ignored: set[str]) -> Record:
    """Take fields out of an example, which was read before the call named them."""

    def names(fact: Fact) -> Iterator[str]:
        yield fact.name
        keys = (key for key in fact.path if isinstance(key, str))
        yield from map(normalise_name, accumulate(keys, "{}_{}".format))

    return record.with_facts([fact for fact in record.facts if ignored.isdisjoint(names(fact))])
