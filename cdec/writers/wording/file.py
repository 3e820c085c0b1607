"""The `Wording` type, and the TOML file that holds one. Nothing in a file is ever evaluated."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cdec.errors import CdecError
from cdec.records import normalise_name
from cdec.records.input_file import read_lines
from cdec.writers.wording.patterns import VALUE, candidates
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.values import Shape

NAME, ANY = "{name}", "any"
PRONOUNS = ("it", "they", "none")
ALIKE = {Shape.YEAR: Shape.NUMBER, Shape.NUMBER: Shape.YEAR}  # 1999 can be either
_SETTINGS = {
    "name": "The field that names a row. If empty, a field such as `name` or `title` is used.",
    "subject": 'What a text calls its row, as in "The {name}".',
    "pronoun": '"it" for things, "they" for people, or "none" to repeat the name.',
    "most_facts": "The most fields that one text states, or 0 for all.",
    "yes_or_no": "Fields in which 1, Y and T mean yes, and 0, N and F mean no.",
}
_HELP = f"""\
# One sentence for each field that is to be stated. Those that start with "It" or "Its" are
# joined together. A field can have a sentence for each shape of value:
# {", ".join(Shape)}, {ANY}."""


@dataclass(frozen=True, kw_only=True)
class Wording:
    name: str = ""
    subject: str = NAME
    pronoun: str = "it"
    most_facts: int = 8  # 0 is no limit, and a file's default
    yes_or_no: list[str] = field(default_factory=list)
    fields: dict[str, dict[str, str]] = field(default_factory=dict)  # field: {shape: pattern}
    closed: bool = False  # a field that is not listed is left out, as with any file
    required: tuple[str, ...] = ()  # but for these, which then get the plain pattern

    @property
    def named_fields(self) -> tuple[str, ...]:
        """The field that names a row, and those that have a sentence."""
        worded = (name for name, patterns in self.fields.items() if any(patterns.values()))
        return tuple(filter(None, (self.name, *worded)))

    def pattern(self, statement: Statement) -> str:
        """Return the pattern for a statement: the wording's own, or else the plain one."""
        own = self.fields.get(statement.field, {})
        for shape in (statement.shape, ANY, ALIKE.get(statement.shape)):
            if shape in own:
                return own[shape]
        is_closed = self.closed and statement.facts[0].name not in self.required
        if not any(own.values()) and (own or is_closed):
            return ""
        return candidates(statement.heading, statement.shape, statement.group)[0]


def to_toml(wording: Wording, examples: Mapping[tuple[str, str], str]) -> str:
    """Write a wording, with an example value beside each (field, shape) that has one."""
    lines = []
    for key, about in _SETTINGS.items():
        lines += [f"# {about}", f"{key} = {_quoted(getattr(wording, key))}"]
    lines += ["", _HELP, "[fields]"]
    for name, patterns in wording.fields.items():
        key = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _quoted(name)
        for shape, pattern in patterns.items():
            example = examples.get((name, shape))
            comment = f"  # {_quoted(example[:40])}" if example else ""
            lines.append(
                f"{key}{'' if shape == ANY else f'.{shape}'} = {_quoted(pattern)}{comment}"
            )
    return "\n".join(lines) + "\n"


def read_wording(path: Path) -> Wording:
    text = unicodedata.normalize("NFC", "\n".join(read_lines(path)))  # as values are
    try:
        return _from_toml(tomllib.loads(text.replace("\xa0", " ")))  # as a web page has spaces
    except tomllib.TOMLDecodeError as error:
        raise CdecError(f"{path}: is not valid TOML: {error}; correct it") from error
    except ValueError as error:
        raise CdecError(f"{path}: {error}") from error


def _from_toml(data: dict[str, Any]) -> Wording:
    default = Wording()
    if str(data.get("most_facts")).isdecimal():  # with or without quotation marks
        data["most_facts"] = int(data["most_facts"])
    for key, value in data.items():
        if key not in (*_SETTINGS, "fields"):
            raise ValueError(f"{key!r} is not one of {', '.join(_SETTINGS)}; put it under [fields]")
        if type(value) is not type(getattr(default, key)):
            raise ValueError(f"{key} is {value!r}; write it like {getattr(default, key)!r}")
    fields = {normalise_name(k): _patterns(k, v) for k, v in data.get("fields", {}).items()}
    wording = replace(
        Wording(**data),
        most_facts=data.get("most_facts", 0),
        name=normalise_name(data.get("name", "")),
        yes_or_no=[normalise_name(str(name)) for name in data.get("yes_or_no", [])],
        fields=fields,
        closed=True,
    )
    if wording.pronoun not in PRONOUNS:
        raise ValueError(f"pronoun is {wording.pronoun!r}; give one of {', '.join(PRONOUNS)}")
    if wording.most_facts < 0:
        raise ValueError(f"most_facts is {wording.most_facts}; give 0 for no limit, or more")
    _check_slots("subject", wording.subject, NAME)
    if not any(pattern for patterns in fields.values() for pattern in patterns.values()):
        raise ValueError("has no sentence, so every text would be empty; write one under [fields]")
    return wording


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


def _quoted(value: object) -> str:
    """TOML reads JSON's strings and numbers, if the one control character left is escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
