"""`cdec.score`: BLEU, PARENT and the audit's totals, for one system or several."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, TypedDict, Unpack, overload

from cdec.api import inputs
from cdec.api.errors import caller_errors
from cdec.api.inputs import Names, Records, Rows, StrPath, Texts
from cdec.errors import CdecError
from cdec.metrics.hypotheses import System
from cdec.pipeline import scoring
from cdec.records import Record
from cdec.records.values import is_nested
from cdec.results import Scores

References = Iterable[str | Sequence[str]]


class _Options(TypedDict, total=False):
    references: References | None
    cased: bool
    lang: str
    parent_lambda: float | Literal["heuristic"]
    bootstrap: int
    verifier: StrPath | None
    device: str | None
    text_field: str | None
    id_field: str | None
    ignore_fields: Names
    group_by: str | None
    skip_invalid: bool


@overload
def score(  # type: ignore[overload-overlap]  # a mapping is an iterable too
    records: Records, texts: Mapping[str, Texts], **options: Unpack[_Options]
) -> dict[str, Scores]: ...
@overload
def score(records: Records, texts: Texts, **options: Unpack[_Options]) -> Scores: ...
def score(
    records: Records,
    texts: Texts | Mapping[str, Texts],
    *,
    references: References | None = None,
    cased: bool = False,
    lang: str = "en",
    parent_lambda: float | Literal["heuristic"] = 0.5,
    bootstrap: int = 1000,
    verifier: StrPath | None = None,
    device: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    ignore_fields: Names = (),
    group_by: str | None = None,
    skip_invalid: bool = False,
) -> Scores | dict[str, Scores]:
    """Score `texts`, one a record, as `cdec-score` does.

    A dict of several systems' texts gives a dict of scores, each tested against the first.
    `references` has a text or a list of them for each record, and replaces the records' own.
    Name a `verifier`, such as "learned", to have the audit's totals beside BLEU and PARENT.
    With `skip_invalid`, a record is left out if it, or any system's text for it, is malformed.
    """
    with caller_errors():
        options = inputs.read_options(text_field, id_field, ignore_fields, group_by, skip_invalid)
        stream = inputs.open_records(records, options)
        rows = Rows(stream, skip_invalid)
        systems = _systems(rows, texts)
        scored = rows.records if references is None else _with_references(rows, references)
        kept = [
            i for i in range(len(scored)) if all(own[i] is not None for own in systems.values())
        ]
        if not kept:
            raise CdecError("records: there are none to score")
        report = scoring.score(
            scoring.EvaluationSet(
                "records",
                [scored[i] for i in kept],
                lang,
                tokenised=bool(stream.tokenised),
                has_fields=any(record.fields for record in scored),
            ),
            [System(name, [own[i] or "" for i in kept]) for name, own in systems.items()],
            cased=cased,
            parent_lambda=_parent_lambda(parent_lambda),
            resamples=inputs.positive("bootstrap", bootstrap) or 1000,
            verifier=inputs.name_or_folder("verifier", verifier),
            device=inputs.string("device", device),
        )
    found = {row["name"]: Scores.from_json(row, report["signatures"]) for row in report["systems"]}
    return found if isinstance(texts, Mapping) else found["texts"]


def _systems(rows: Rows, texts: Texts | Mapping[str, Texts]) -> dict[str, list[str | None]]:
    if not isinstance(texts, Mapping):
        return {"texts": rows.texts(texts)}
    if not texts:
        raise CdecError("texts: names no system; give a list of texts for each")
    return {name: rows.texts(own, f"texts[{name!r}]") for name, own in texts.items()}


def _with_references(rows: Rows, references: References) -> list[Record]:
    records = []
    given = rows.aligned(references, "references")
    for record, (where, own) in zip(rows.records, given, strict=True):
        texts = (rows.text(text, where) for text in (own if is_nested(own) else [own]))
        records.append(replace(record, references=tuple(t for t in texts if t and t.strip())))
    return records


def _parent_lambda(value: object) -> float | None:
    if value == "heuristic":
        return None
    if isinstance(value, int | float) and 0 <= value <= 1:
        return float(value)
    raise CdecError(f'parent_lambda is {value!r}; it must be from 0 to 1, or "heuristic"')
