"""What every writer that fills a template does, and the one that fills a wording's own."""

import logging
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from cdec.options import Options
from cdec.records import Record
from cdec.records.limits import quote
from cdec.records.meanings import headings_of
from cdec.records.names import loose_name
from cdec.results import Generation
from cdec.writers.wording.file import Wording
from cdec.writers.wording.statements import Reader
from cdec.writers.wording.template.rendering import Draft
from cdec.writers.wording.template.values import Empty
from cdec.writers.wording.template.variables import Cells, field_named
from cdec.writers.wording.tokens import tokens_of
from cdec.writers.writer import Request

logger = logging.getLogger(__name__)

_MOST_REPORTED = 20  # fields that one writer warns of


class Worded(NamedTuple):
    """A record's text, in pieces."""

    draft: Draft
    implied: Collection[str]  # the fields that it states without printing them, as a yes is
    left_out: Mapping[str, str]  # the fields that a limit kept out, each with why


class WordingWriter(ABC):
    """Offers one text a record."""

    is_proposed = False  # cdec chose the words, so it may take them back

    def __init__(self, wording: Wording, options: Options) -> None:
        self.wording, self.options = wording, options
        self.cells = Cells(wording.meanings, wording.lang, options.named_fields, wording.yes_or_no)
        asked = {*wording.named_fields, *options.named_fields}
        self.reader = Reader(self.cells, options.name_field or wording.name, asked)
        self._reported: set[str] = set()

    @abstractmethod
    def word(self, record: Record, doubted: Sequence[str] = ()) -> Worded:
        """Fill the template. A proposed phrase that is `doubted` turns plain; twice, it goes."""

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        worded = [self.word(request.record) for request in requests]
        self.report(worded)
        return [
            [generation(request.record, own.draft)] if own.draft.sentences else []
            for request, own in zip(requests, worded, strict=True)
        ]

    def report(self, worded: Sequence[Worded]) -> None:
        """Warn of each field the first time that it is left out, or that its cell spoils a text."""
        self.warn_of(item for own in worded for item in own.left_out.items())
        for name in (name for own in worded for name in own.draft.empty):
            if f"{{{name}}}" not in self._reported and len(self._reported) <= _MOST_REPORTED:
                self._reported.add(f"{{{name}}}")
                logger.warning(
                    "%s prints %s where it is empty, so that sentence is left out; "
                    "put its phrase between {%% optional %%} and {%% endoptional %%}",
                    *(self.wording.source, quote(name)),
                )

    def warn_of(self, left_out: Iterable[tuple[str, str]]) -> None:
        new: defaultdict[str, list[str]] = defaultdict(list)
        for field, why in left_out:
            if field not in self._reported and len(self._reported) <= _MOST_REPORTED:
                self._reported.add(field)
                is_last = len(self._reported) > _MOST_REPORTED
                new[why].append(quote(field) + " and perhaps others, not listed" * is_last)
        for why, fields in new.items():
            logger.warning(
                "left out of one or more texts, since %s: %s; see --require-fields",
                *(why, ", ".join(fields)),
            )

    def is_too_long(self, draft: Draft) -> bool:
        most = self.options.max_words
        return most is not None and len(draft.text.split()) > most


class TemplateWriter(WordingWriter):
    """To meet an editor's demands, it treats cells as empty, where the template allows for that."""

    def word(self, record: Record, doubted: Sequence[str] = ()) -> Worded:
        template, options, left_out = self.wording.template, self.options, dict[str, str]()
        draft = self._fill(record)
        for field in reversed(draft.fields) if options.ban_words or options.max_words else ():
            rest = record.with_facts([f for f in record.facts if f.name not in (field, *left_out)])
            shorter = self._fill(rest)
            is_needed = field in options.named_fields or field == next(iter(draft.fields))
            says_other = not _own_words(shorter) <= _own_words(draft)  # as "no pool" would
            is_spoilt = len(shorter.empty) > len(draft.empty) or not shorter.sentences
            if is_needed or says_other or is_spoilt:
                continue
            if len(options.banned_in(shorter.text)) < len(options.banned_in(draft.text)):
                draft, left_out[field] = shorter, "it needs a banned word"
            elif self.is_too_long(draft):
                draft, left_out[field] = shorter, f"a text has at most {options.max_words} words"
        tested = template.tested if options.named_fields else ()
        implied = {field_named(name, headings_of(record)) or name for name in tested}
        return Worded(draft, implied - left_out.keys(), left_out)

    def _fill(self, record: Record) -> Draft:
        template = self.wording.template
        variables = self.cells.variables(record, template.names)
        if record.paths and any(isinstance(value, Empty) for value in variables.values()):
            variables |= self._of_pairs(record, variables)
        return template.fill(record, variables)

    def _of_pairs(self, record: Record, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Find the fields that are named by a value, as in lists of names and values."""
        statements = self.reader.topics(record)[0].statements
        values = {loose_name(statement.field): statement.value for statement in statements[::-1]}
        return {
            variable: values[loose_name(name)]
            for variable, name in self.wording.template.names.items()
            if isinstance(variables[variable], Empty) and loose_name(name) in values
        }


def _own_words(draft: Draft) -> set[str]:
    own = " ".join(piece.text for piece in chain(*draft.sentences) if not piece.facts)
    return set(re.findall(r"\w+", own.lower())) - {"a", "an", "and", "the"}


def generation(record: Record, draft: Draft) -> Generation:
    tokens = tuple(chain.from_iterable(map(tokens_of, chain.from_iterable(draft.sentences))))
    return Generation(
        id=record.id, text=draft.text, tokens=tokens, score=0.0, is_html=draft.is_html
    )
