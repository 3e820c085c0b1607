"""Results as a journal holds them. Unlike a `jsonl` line, an entry gives its object back whole."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from cdec.journal import Journal
from cdec.records import Record
from cdec.results import Generation, Source, Token
from cdec.text.document import Document
from cdec.verify.verdict import AuditedWord, UnsupportedSpan, Verdict
from cdec.verify.verifier import Code, Flaw, Reason
from cdec.writers.writer import Writer, generate

if TYPE_CHECKING:
    from cdec.api.writer_state import WriterState


class GenerationJournal(Journal):
    keeps_tokens = True  # they are most of an entry, and the plain formats do not show them

    def generate(
        self, writer: Writer, records: list[Record], state: "WriterState | None" = None
    ) -> list[Generation]:
        """Return the texts for one window. A writer's `state` is kept and restored with them."""

        def to_json(generations: list[Generation]) -> object:
            entries = [_generation_to_json(one, self.keeps_tokens) for one in generations]
            return {"texts": entries, "state": state and state.changes()}

        def from_json(entry: Any) -> list[Generation]:
            if state:
                state.apply(entry["state"])
            return list(map(_generation_from_json, entry["texts"]))

        window = [(record, ()) for record in records]
        return self.results(window, lambda: generate(writer, records), to_json, from_json)


def _generation_to_json(generation: Generation, tokens: bool) -> dict[str, Any]:
    return vars(generation) | {
        "tokens": list(map(_token_to_json, generation.tokens)) if tokens else [],
        "alternatives": [_generation_to_json(one, tokens) for one in generation.alternatives],
        "_by_threshold": [_generation_to_json(one, tokens) for one in generation._by_threshold],
    }


def _generation_from_json(entry: dict[str, Any]) -> Generation:
    nested: dict[str, Any] = {
        "tokens": tuple(map(_token_from_json, entry["tokens"])),
        "alternatives": tuple(map(_generation_from_json, entry["alternatives"])),
        "_by_threshold": tuple(map(_generation_from_json, entry["_by_threshold"])),
    }
    return Generation(**entry | nested)


def _token_to_json(token: Token) -> dict[str, Any]:
    return vars(token) | {"source": token.source and vars(token.source)}


def _token_from_json(entry: dict[str, Any]) -> Token:
    return replace(Token(**entry), source=_source_from_json(entry["source"]))


def _source_from_json(entry: dict[str, Any] | None) -> Source | None:
    return replace(Source(**entry), path=tuple(entry["path"])) if entry else None


def verdict_to_json(verdict: Verdict) -> dict[str, Any]:
    words = [
        (
            *word._replace(source=None, model_token=None),
            word.source and vars(word.source),
            word.model_token and _token_to_json(word.model_token),
        )
        for word in verdict.words
    ]
    return _by_name(verdict) | {"document": _document_to_json(verdict.document), "words": words}


def verdict_from_json(entry: dict[str, Any]) -> Verdict:
    words = [
        _with_reason(AuditedWord(*word))._replace(
            source=_source_from_json(source), model_token=token and _token_from_json(token)
        )
        for *word, source, token in entry["words"]
    ]
    nested: dict[str, Any] = {
        "document": _document_from_json(entry["document"]),
        "words": tuple(words),
        "spans": tuple(_with_reason(UnsupportedSpan(*span)) for span in entry["spans"]),
        "flaw": entry["flaw"] and Flaw(entry["flaw"]),
    }
    return Verdict(**_with_tuples(entry) | nested)


def _with_reason(item: Any) -> Any:
    """Turn the item's `reason` from a list back into a `Reason`."""
    code, *rest = item.reason
    return item._replace(reason=Reason(Code(code), *rest))


def _document_to_json(document: Document) -> dict[str, Any]:
    visible = document._visible
    return _by_name(document) | {"_visible": visible and _document_to_json(visible)}


def _document_from_json(entry: dict[str, Any]) -> Document:
    visible = entry["_visible"]
    return replace(Document(**entry), _visible=visible and _document_from_json(visible))


def _by_name(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def _with_tuples(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in entry.items()}
