"""What the routes do: read a request's records, and turn a batch of them into `jsonl` lines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cdec.api.library.auditor import Auditor
from cdec.api.library.generator import Generator
from cdec.api.library.inputs import Rows
from cdec.records import ReadOptions, Record, records_from_objects
from cdec.search.settings import Settings


@dataclass(frozen=True)
class Generating:
    generator: Generator
    settings: Settings

    @property
    def merges(self) -> bool:
        # A proposed wording is chosen from the records at hand, and an endpoint's cap is for a run.
        options = self.generator._options
        return bool(options.path or (options.wording and not options.endpoint))

    def __call__(self, records: Sequence[Record]) -> list[str]:
        written = self.generator._write(records, self.settings)
        return [json.dumps(generation.to_json(), ensure_ascii=False) for _, generation in written]


@dataclass(frozen=True)
class Auditing:
    auditor: Auditor
    merges = True

    def __call__(self, pairs: Sequence[tuple[Record, str]]) -> list[str]:
        verdicts = self.auditor._combiner.audit_all(pairs)
        return [json.dumps(verdict.to_json(), ensure_ascii=False) for verdict in verdicts]


@dataclass(frozen=True)
class Service:
    """Each request is read alone, as an input file is, so that its mistakes are its own."""

    generator: Generator
    auditor: Auditor
    settings: Settings  # a request may change `faithful` and `threshold`
    columns: ReadOptions  # those that the flags name; a request need not have them

    def generating(
        self, records: list[Any], skip_invalid: bool, **changes: Any
    ) -> tuple[Generating, list[Record]]:
        settings = replace(self.settings, **{k: v for k, v in changes.items() if v is not None})
        self.generator._options.check(settings)
        trained = self.generator._remembered
        columns = ReadOptions(
            text_field=self.columns.text_field or trained.text_field,
            id_field=self.columns.id_field or trained.id_field,
            ignore_fields=self.columns.ignore_fields + trained.ignore_fields + self._replaced(),
            group_by=self.columns.group_by,
            naming=trained.naming,
            fields=trained.fields,
        )
        read = _read(records, columns, skip_invalid).records
        self.generator._check_demands(read)
        return Generating(self.generator, settings), read

    def auditing(
        self, records: list[Any], texts: list[Any] | None, skip_invalid: bool
    ) -> tuple[Auditing, list[tuple[Record, str]]]:
        return Auditing(self.auditor), _read(records, self.columns, skip_invalid).with_texts(texts)

    def warm_up(self) -> None:
        """Load the verifier's tables of units and places, which a first request would wait for."""
        record = Record(0, (("name", "Ada"),))
        Auditing(self.auditor)([(record, "Ada walked 3 km to Paris on 4 May 1843.")])

    def _replaced(self) -> tuple[str, ...]:
        """List the model's text and id columns that a flag replaces. They are still no fields."""
        own, trained = self.columns, self.generator._remembered
        pairs = (own.text_field, trained.text_field), (own.id_field, trained.id_field)
        return tuple(old for new, old in pairs if new and old and new != old)


def _read(objects: list[Any], columns: ReadOptions, skip_invalid: bool) -> Rows:
    options = ReadOptions(skip_invalid=skip_invalid, group_by=columns.group_by)
    return Rows(records_from_objects(objects, options, remembered=columns), skip_invalid)
