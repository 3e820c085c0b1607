"""Asking a large model for a table's template, once, and sending back its texts and faults."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from babel.numbers import get_currency_symbol, is_currency

from cdec.chat.client import Capped, ChatClient, NoAnswer
from cdec.chat.replies import inert
from cdec.errors import CdecError
from cdec.options import Options
from cdec.records import Record, normalise_name
from cdec.records.blanks import is_blank
from cdec.records.meanings import Meanings, headings_of
from cdec.writers.wording.covering import covering
from cdec.writers.wording.file import Wording, column_lines, parse_wording
from cdec.writers.wording.shapes import shape_of
from cdec.writers.wording.statements import Reader
from cdec.writers.wording.survey import evident_formats
from cdec.writers.wording.template.printing import locale_of
from cdec.writers.wording.template.variables import Cells, field_named, unknown_names, variable_for
from cdec.writers.wording.writer import TemplateWriter

logger = logging.getLogger(__name__)

_ROUNDS = 4  # answers, at most
_ROWS_SENT, _MOST_COLUMNS, _MOST_FAULTS = 5, 80, 12
_LONGEST_CELL, _LONGEST_TEXT = 160, 1000  # characters
_FEW_VALUES = 12  # a column with no more is shown whole, if they repeat, as codes do
_CODE_BLOCK = re.compile(r"```(?:toml)?[ \r]*\n(.*?)```", re.DOTALL | re.IGNORECASE)
_CURRENCY = re.compile(r"[$£€¥₹]|\b[A-Z]{3}\b(?![ ]*=)")
_USUAL_CURRENCIES = ("USD", "GBP", "EUR", "JPY", "INR")
_SOURCE = "the answer"
_CONTROL = {"role": "user", "content": "Say OK."}


def ask_for_wording(
    client: ChatClient,
    given: Wording,
    options: Options,
    records: Sequence[Record],
    faults_of: Callable[[Wording], list[str]],
) -> Wording:
    """Return the answer with fewest faults. `given` has what the user said of the table."""
    task = {"role": "system", "content": Path(__file__).with_name("prompt.txt").read_text("utf-8")}
    shown = _rows_to_show(records)
    brief = {"role": "user", "content": inert("\n".join(_brief(given, options, records, shown)))}
    told = [options.instruction or "", *(example.references[0] for example in options.examples)]
    usable: list[tuple[int, Wording]] = []
    exchange: list[dict[str, str]] = []
    faults: list[str] = []
    for number in range(1, _ROUNDS + 1):
        try:
            answer = client.ask([task, brief, *exchange], control=[task, _CONTROL])
        except (Capped, NoAnswer) as cause:
            if usable:
                break
            why = client.spent() if isinstance(cause, Capped) else f"it {cause}"
            advice = "; give it a larger context" * ("'length'" in why)
            raise CdecError(f"the endpoint gave no template that works: {why}{advice}") from None
        if usable and not faults and _changes_nothing(answer, exchange[0]["content"]):
            break
        texts = []
        try:
            wording, faults = _read(answer, given, records, told)
            faults += faults_of(wording)
            usable.append((len(faults), wording))
            texts = [TemplateWriter(wording, options).word(row).draft.text for row in shown]
        except CdecError as error:
            faults = [str(error)]
        logger.info("faults in answer %d: %d", number, len(faults))
        exchange = [
            {"role": "assistant", "content": answer},
            {"role": "user", "content": inert("\n".join(_feedback(texts, faults)))},
        ]
    if not usable:
        raise CdecError(
            f"the endpoint gave no template that works ({faults[0]}); try a larger model"
        )
    return min(reversed(usable), key=lambda pair: pair[0])[1]


def _changes_nothing(answer: str, last: str) -> bool:
    return answer == last or not re.search(r"\btext *=", answer)


def _feedback(texts: Sequence[str], faults: Sequence[str]) -> Iterator[str]:
    """A model cannot foresee how its template reads, so it is shown that, faults or none."""
    if texts:
        yield "It gives those rows these texts:"
        yield from (f"> {_short(text, _LONGEST_TEXT)}" for text in texts)
        yield "Proofread them, and mend whatever an editor would not print as it stands."
    if faults:
        yield "It was tried on the table. Mend these faults, and send the whole file:"
        yield from (f"- {fault}" for fault in faults[:_MOST_FAULTS])
    else:
        yield "Send the whole file if you change it. If not, answer only OK."


def _read(
    answer: str, given: Wording, records: Sequence[Record], told: Sequence[str]
) -> tuple[Wording, list[str]]:
    """Take only the template and its meanings: a model can neither approve nor reveal.

    `told` is the user's own texts, which may show a currency.
    """
    block = _CODE_BLOCK.search(answer)
    own = parse_wording(block[1] if block else answer, _SOURCE, given.lang)
    if not own.text:
        raise CdecError(f'{_SOURCE} has no text = "…"')
    known = {name: None for record in records for name, _ in record.fields}
    if unknown := unknown_names(own.template.names.values(), records, filled=True):
        raise CdecError(f"{_SOURCE} uses {', '.join(unknown)}, which the table does not have")
    shown = " ".join({word for r in records for field in r.fields for word in field}).lower()

    def is_guessed(code: str) -> bool:
        alike = [c for c in _USUAL_CURRENCIES if get_currency_symbol(c, "en") == code]
        signs = map(str.lower, (code, get_currency_symbol(code, "en"), *alike))
        return not any(re.search(rf"(?<![a-z]){re.escape(s)}(?![a-z])", shown) for s in signs)

    shown += " ".join([*column_lines(given.meanings), *told]).lower()
    units = " ".join(column.unit for column in own.meanings.columns.values())
    for code in _CURRENCY.findall(f"{own.text} {units}"):
        if (len(code) == 1 or is_currency(code)) and is_guessed(code):
            raise CdecError(f"the table does not show that any amount is in “{code}”")
    columns, faults = {}, []
    for name, column in own.meanings.columns.items():
        if column.currency and is_guessed(column.currency):
            faults.append(f"the table does not show that {name} is in {column.currency}")
            column = replace(column, currency="")
        if field_named(name, tuple(known)):
            columns[name] = replace(column, private=False)
    meanings = given.meanings.over(Meanings(own.meanings.row, columns))
    reader = Reader(Cells(meanings, given.lang))
    meanings = meanings.over(evident_formats([reader.topics(record)[0] for record in records]))
    return replace(
        given, text=own.text, fields={}, approved=(), meanings=meanings, source="the template"
    ), faults


def _cells(records: Sequence[Record]) -> dict[str, Counter[str]]:
    """Count each column's values. A blank is there too, with a count of 0."""
    cells = defaultdict[str, Counter[str]](Counter)
    for name, value in (field for record in records for field in record.fields):
        cells[name][value] += not is_blank(value)
    return cells


def _is_coded(column: Counter[str]) -> bool:
    return len(column) <= min(_FEW_VALUES, column.total() / 2)


def _rows_to_show(records: Sequence[Record]) -> list[Record]:
    """Choose the rows that show most codes, and most shapes of value."""
    coded = {name for name, column in _cells(records).items() if _is_coded(column)}

    def features(record: Record) -> list[Hashable]:
        return [(name, v if name in coded else shape_of(v)) for name, v in record.fields]

    shown = covering(records, features, _ROWS_SENT)
    return list(dict.fromkeys([*shown, *records[:3]])) if len(shown) < 3 else shown


def _brief(
    given: Wording, options: Options, records: Sequence[Record], shown: Sequence[Record]
) -> Iterator[str]:
    cells = _cells(records)
    names = sorted(cells, key=lambda name: -cells[name].total())[:_MOST_COLUMNS]
    written = {normalise_name(heading): heading for heading in headings_of(records[0])}
    variables = {
        name: variable_for(written.get(name, name), written.values())
        for name in cells
        if name in names
    }
    yield f"The columns, in {len(records)} rows:"
    for name, variable in variables.items():
        filled = sum(any(n == name and not is_blank(v) for n, v in r.fields) for r in records)
        facts = [f"heading {_json(written.get(name, name))}", f"empty in {len(records) - filled}"]
        facts += ["may hold several values"] * (cells[name].total() > filled)
        facts += [f"values {_json([*map(_short, +cells[name])])}"] * _is_coded(cells[name])
        yield f"- {variable}: {'; '.join(facts)}"

    def as_json(record: Record) -> str:
        values = defaultdict(list)
        for name, value in record.fields:
            if name in variables and not is_blank(value):
                values[variables[name]].append(_short(value))
        return _json(
            {name: own[:_FEW_VALUES] if own[1:] else own[0] for name, own in values.items()}
        )

    yield "\nSome rows:"
    yield from map(as_json, shown)
    for example in options.examples:
        yield f"\nIts owner describes {as_json(example)} so; follow that style:"
        yield example.references[0]
    public = {
        name: own for name, own in given.meanings.columns.items() if field_named(name, tuple(cells))
    }
    if given.meanings.row or public:
        yield f"\nIts owner says:\nrow = {_json(given.meanings.row)}\n[columns]"
        yield from column_lines(Meanings(columns=public))
    yield f"\nWrite in {locale_of(given.lang).english_name}."
    if options.named_fields:
        yield f"Always state: {', '.join(variables.get(n, n) for n in options.named_fields)}."
    if options.max_words:
        yield f"A text has at most {options.max_words} words."
    if options.ban_words:
        yield f"Never write: {', '.join(options.ban_words)}."
    yield from filter(None, [options.instruction])


def _short(text: str, most: int = _LONGEST_CELL) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
