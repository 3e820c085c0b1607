"""Make the public result types from what the commands print, so that the two cannot differ."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from cdec.results import AuditedToken, AuditResult, Parent, Scores, Source, Span
from cdec.verify.verdict import Verdict

T = TypeVar("T", AuditResult, AuditedToken, Span, Scores)


def audit_result(verdict: Verdict) -> AuditResult:
    line = json.loads(json.dumps(verdict.to_json()))  # leaves no internal type in it
    return _build(
        AuditResult,
        line,
        tokens=tuple(_build(AuditedToken, t, source=_source(t["source"])) for t in line["tokens"]),
        unsupported_spans=tuple(_build(Span, span) for span in line["unsupported_spans"]),
        fields_covered=tuple(line["fields_covered"]),
        evidence=tuple(line["evidence"]),
        _line=line,
    )


def scores(row: dict[str, Any], signatures: dict[str, str]) -> Scores:
    """`row` is one of the `systems` of `cdec-score --json`."""
    parent = row["parent"] and Parent(**row["parent"])
    return _build(Scores, row, parent=parent, signatures=signatures, _row=row)


def _source(source: Any) -> Source | None:
    return Source(**source | {"path": tuple(source["path"])}) if source else None


def _build(kind: type[T], data: Mapping[str, Any], **converted: Any) -> T:
    plain = {field.name: data[field.name] for field in fields(kind) if field.name in data}
    return kind(**plain | converted)
