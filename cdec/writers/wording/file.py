"""The `Wording` type, and the TOML file that holds one."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from babel.numbers import is_currency

from cdec.errors import CdecError
from cdec.records import normalise_name
from cdec.records.input_file import read_lines
from cdec.records.meanings import FORMATS, UNEXPLAINED, Column, Meanings
from cdec.writers.wording.shapes import ALIKE, Shape
from cdec.writers.wording.template.printing import locale_of
from cdec.writers.wording.template.rendering import Template

NAME, VALUE, ANY = "{name}", "{value}", "any"
PRONOUNS = ("it", "they", "none")
_OF_SENTENCES = ("name", "subject", "pronoun", "most_facts", "yes_or_no", "fields")
_KEYS = ("row", "lang", "text", "approved", "columns", *_OF_SENTENCES)


@dataclass(frozen=True, kw_only=True)
class Wording:
    """A template, or a sentence for each field, or neither; and what the table means."""

    text: str = ""
    meanings: Meanings = field(default_factory=Meanings)
    lang: str = "en"
    approved: bool | tuple[str, ...] = ()  # words of the template that its user vouches for
    source: str = field(default="the wording", compare=False)  # its name in a message

    name: str = ""
    subject: str = NAME
    pronoun: str = ""  # one of PRONOUNS; if empty, the headings decide
    most_facts: int = 8  # 0 is no limit, and a file's default
    yes_or_no: list[str] = field(default_factory=list)
    fields: dict[str, dict[str, str]] = field(default_factory=dict)  # field: {shape: pattern}

    @cached_property
    def template(self) -> Template:
        return Template(self.text, self.lang, f"{self.source}: text")

    @property
    def has_words(self) -> bool:
        return bool(self.text or self.fields)

    @property
    def named_fields(self) -> tuple[str, ...]:
        """The columns that the template uses, or that name a row or have a sentence."""
        if self.text:
            return tuple(dict.fromkeys(map(normalise_name, self.template.names.values())))
        worded = (name for name, patterns in self.fields.items() if any(patterns.values()))
        return tuple(filter(None, (self.name, *worded)))

    def pattern(self, name: str, shape: Shape) -> str | None:
        """Return a field's own sentence for a shape; "" if it is struck out; or else None."""
        own = self.fields.get(name, {})
        for key in (shape, ANY, ALIKE.get(shape)):
            if key in own:
                return own[key]
        return "" if own and not any(own.values()) else None


def to_toml(wording: Wording) -> str:
    """Write a wording that has a template."""
    lines = [f'row = {_quoted(wording.meanings.row)}  # what one row is, such as "used car"']
    lines += [f"lang = {_quoted(wording.lang)}"] * (wording.lang != "en")
    lines += [f"approved = {_quoted(wording.approved)}"] * bool(wording.approved)
    lines += [f"yes_or_no = {_quoted(wording.yes_or_no)}"] * bool(wording.yes_or_no)
    text = re.sub(
        r'\\|"(?="")|[\x00-\x08\x0b-\x1f\x7f]', lambda c: _quoted(c[0])[1:-1], wording.text
    )
    # TOML joins a line that ends in a backslash to the next, so the text stays one paragraph.
    text = re.sub(r"(?<=\{% endsentence %\}) (?=\S)", " \\\\\n", text)
    lines += [f'text = """\n{text}\n"""', "", "[columns]"]
    lines += list(column_lines(wording.meanings)) or [
        '# size = { means = "floor area", unit = "m²" }',
        '# price = { currency = "EUR" }',
        '# grade = { values = { 1 = "new", 2 = "used" } }',
        "# margin = { private = true }",
    ]
    return "\n".join(lines) + "\n"


def column_lines(meanings: Meanings) -> Iterator[str]:
    for name, column in meanings.columns.items():
        said = {key: _quoted(value) for key, value in vars(column).items() if value}
        if column.values:
            said["values"] = _inline({code: _quoted(words) for code, words in column.values})
        yield f"{_key(name)} = {_inline(said)}"


def _inline(table: dict[str, str]) -> str:
    return "{ " + ", ".join(f"{_key(key)} = {value}" for key, value in table.items()) + " }"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _quoted(name)


def _quoted(value: object) -> str:
    """TOML reads JSON's strings and lists, if the one control character left is escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def read_wording(path: Path, lang: str | None = None) -> Wording:
    """`lang` stands in for the file's own."""
    return parse_wording("\n".join(read_lines(path)), str(path), lang)


def parse_wording(text: str, source: str, lang: str | None = None) -> Wording:
    text = unicodedata.normalize("NFC", text)  # as values are
    # A web page has no-break spaces for spaces, which TOML allows only in a string.
    text = re.sub(r"""(?s)(\"{3}.*?\"{3}|'{3}.*?'{3})|\xa0""", lambda found: found[1] or " ", text)
    try:
        wording = _from_toml(tomllib.loads(text) | ({"lang": lang} if lang else {}), source)
    except tomllib.TOMLDecodeError as error:
        raise CdecError(f"{source}: is not valid TOML: {error}; correct it") from error
    except ValueError as error:
        raise CdecError(f"{source}: {error}") from error
    locale_of(wording.lang)
    inner = re.findall(r"\{[{%][^}]*?\w\.(\w+)", wording.text)  # as in `details.margin`
    for name in (*wording.named_fields, *inner):
        if wording.meanings.of(name).private:
            raise CdecError(f"{source}: {name!r} is private, so no text may use it; take it out")
    return wording


def _from_toml(data: dict[str, Any], source: str) -> Wording:
    if str(data.get("most_facts")).isdecimal():  # with or without quotation marks
        data["most_facts"] = int(data["most_facts"])
    for key in data.keys() - _KEYS:
        raise ValueError(f"{key!r} is not one of {', '.join(_KEYS)}; put it under [fields]")
    approved = data.pop("approved", [])
    if not isinstance(approved, bool | list):
        raise ValueError(
            f'approved is {approved!r}; write true, or a list such as ["free delivery"]'
        )
    _check_types(data, vars(Wording()) | {"row": "used car", "columns": {}})
    columns = {name: _column(name, given) for name, given in data.pop("columns", {}).items()}
    meanings = Meanings(" ".join(data.pop("row", "").split()), columns)
    sentences = {normalise_name(k): _patterns(k, v) for k, v in data.get("fields", {}).items()}
    wording = replace(
        Wording(**data),
        text=data.get("text", "").strip(),
        meanings=meanings,
        approved=approved if isinstance(approved, bool) else tuple(map(str, approved)),
        source=source,
        pronoun=data.get("pronoun", "it" if sentences else ""),
        most_facts=data.get("most_facts", 0 if sentences else Wording.most_facts),
        name=normalise_name(data.get("name", "")),
        yes_or_no=[normalise_name(str(name)) for name in data.get("yes_or_no", [])],
        fields=sentences,
    )
    if wording.pronoun not in (*PRONOUNS, ""):
        raise ValueError(f"pronoun is {wording.pronoun!r}; give one of {', '.join(PRONOUNS)}")
    if wording.most_facts < 0:
        raise ValueError(f"most_facts is {wording.most_facts}; give 0 for no limit, or more")
    _check_slots("subject", wording.subject, NAME)
    if wording.text and sentences:
        raise ValueError("has both text and [fields]; keep one")
    has_sentence = any(pattern for patterns in sentences.values() for pattern in patterns.values())
    if not (wording.text or has_sentence or (meanings and not sentences)):
        raise ValueError('has no sentence, so every text would be empty; write text = "…"')
    return wording


def _check_types(data: dict[str, Any], examples: dict[str, Any], where: str = "") -> None:
    for key, value in data.items():
        if type(value) is not type(examples[key]):
            raise ValueError(f"{where}{key} is {value!r}; write it like {_quoted(examples[key])}")


def _column(name: str, given: Any) -> Column:
    keys = [own.name for own in fields(Column)]
    if name in _KEYS and not isinstance(given, dict):
        raise ValueError(f"{name} stands under [columns]; move it above that line")
    if not isinstance(given, dict):
        raise ValueError(f'{name} is {given!r}; write it like {{ means = "floor area" }}')
    for key in given.keys() - keys:
        raise ValueError(f"{name}.{key}: a column has only {', '.join(keys)}")
    _check_types(given, vars(UNEXPLAINED) | {"values": {}}, f"{name}.")
    codes = given.get("values", {})
    if not all(isinstance(words, str) for words in codes.values()):
        raise ValueError(f'{name}.values must be like {{ 1 = "new", "2.5" = "used" }}')
    currency = given.get("currency", "").upper()
    column = replace(Column(**given), values=tuple(codes.items()), currency=currency)
    if currency and not is_currency(currency):
        raise ValueError(f"{name}.currency is {currency!r}; give a code such as USD or EUR")
    if column.format and column.format not in FORMATS:
        raise ValueError(f"{name}.format is {column.format!r}; give one of {', '.join(FORMATS)}")
    return column


def _patterns(name: str, given: Any) -> dict[str, str]:
    patterns = given if isinstance(given, dict) else {ANY: given}
    for shape, pattern in patterns.items():
        if shape not in (*Shape, ANY):
            raise ValueError(f"{name}.{shape}: the shapes are {', '.join(Shape)} and {ANY}")
        if not isinstance(pattern, str):
            raise ValueError(f"{name} is {pattern!r}; write a sentence in quotation marks")
        _check_slots(name, pattern, VALUE, NAME)
        if pattern and VALUE not in pattern and shape not in (Shape.YES, Shape.NO):
            raise ValueError(f"{name} lacks {VALUE}; only {name}.yes and {name}.no may")
    return {shape: " ".join(pattern.split()) for shape, pattern in patterns.items()}


def _check_slots(name: str, pattern: str, *allowed: str) -> None:
    for slot in re.findall(r"\{[^{}]*\}|[{}]", pattern):
        if slot not in allowed:
            raise ValueError(f"{name} holds {slot}; it may hold only {' and '.join(allowed)}")
