"""What the routes do: read a request's records, and turn a batch of them into `jsonl` lines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cdec.api.inputs import Rows
from cdec.options import Options
from cdec.pipeline.generating import generate, refuse_unknown_fields
from cdec.pipeline.models import Models
from cdec.records import ReadOptions, Record, records_from_objects
from cdec.verify.auditing import audit_all
from cdec.verify.verifier import Verifier


@dataclass(frozen=True)
class Generating:
    options: Options
    models: Models

    @property
    def merges(self) -> bool:
        # A proposed wording is chosen from the records at hand, and an endpoint's cap is for a run.
        is_worded = self.models.wording and self.models.wording.has_words
        return bool(
            self.options.path
            or (is_worded and not (self.options.endpoint or self.options.examples))
        )

    def __call__(self, records: Sequence[Record]) -> list[str]:
        written = generate(records, self.options, self.models)
        return [json.dumps(generation.to_json(), ensure_ascii=False) for _, generation in written]


@dataclass(frozen=True)
class Auditing:
    verifier: Verifier
    merges = True

    def __call__(self, pairs: Sequence[tuple[Record, str]]) -> list[str]:
        verdicts = audit_all(self.verifier, pairs)
        return [json.dumps(verdict.to_json(), ensure_ascii=False) for verdict in verdicts]


@dataclass(frozen=True)
class Service:
    """Each request is read alone, as an input file is, so that its mistakes are its own."""

    options: Options  # a request may change `faithful` and `threshold`
    models: Models
    verifier: Verifier
    columns: ReadOptions  # those that the flags name; a request need not have them

    def generating(
        self, records: list[Any], skip_invalid: bool, **changes: Any
    ) -> tuple[Generating, list[Record]]:
        options = replace(self.options, **{k: v for k, v in changes.items() if v is not None})
        options.refuse_unused()
        own, trained = self.columns, self.models.columns
        # A model's text or id column that a flag replaces is still no field.
        pairs = (own.text_field, trained.text_field), (own.id_field, trained.id_field)
        replaced = tuple(old for new, old in pairs if new and old and new != old)
        columns = ReadOptions(
            text_field=own.text_field or trained.text_field,
            id_field=own.id_field or trained.id_field,
            ignore_fields=own.ignore_fields + trained.ignore_fields + replaced,
            group_by=own.group_by,
            fields=trained.fields,
            private=trained.private,
            products=trained.products,
        )
        read = _read(records, columns, skip_invalid).records
        refuse_unknown_fields(read, options, self.models)
        return Generating(options, self.models), read

    def auditing(
        self, records: list[Any], texts: list[Any] | None, skip_invalid: bool
    ) -> tuple[Auditing, list[tuple[Record, str]]]:
        columns = replace(self.columns, private=self.models.columns.private)
        return Auditing(self.verifier), _read(records, columns, skip_invalid).with_texts(texts)

    def warm_up(self) -> None:
        """Load the verifier's tables of units and places, which a first request would wait for."""
        record = Record(0, (("name", "Ada"),))
        Auditing(self.verifier)([(record, "Ada walked 3 km to Paris on 4 May 1843.")])


def _read(objects: list[Any], columns: ReadOptions, skip_invalid: bool) -> Rows:
    options = ReadOptions(skip_invalid=skip_invalid, group_by=columns.group_by)
    return Rows(records_from_objects(objects, options, remembered=columns), skip_invalid)
