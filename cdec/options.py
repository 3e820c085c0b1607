"""The options of writing, which the commands, the library, the server and the plugins share."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import get_args

from cdec.errors import CdecError
from cdec.records import Record

# NumPy's numbers are taken too.
_TYPES: dict[object, tuple[type, str]] = {
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    bool: (Integral, "True or False"),
    str: (str, "a string"),
}
_FOR_PROMPTS = ("pretrained", "instruction", "endpoint")
_FOR_SEARCH = (
    "beam", "first_beam", "nbest", "lenpen", "min_len", "max_len_a", "max_len_b",
    "no_repeat_ngram_size", "allow_doubles", "as_of", "generator",
)  # fmt: skip
_FOR_CHECKS = ("wording", "lang", "name_field", "require_fields", "max_words", "ban_words")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The fields are `cdec-generate`'s flags. Where one is None, the model's own value holds."""

    # Which writer.
    path: Path | None = None
    generator: str | None = None  # the name of a registered subclass of `ConfidentGenerator`
    wording: Path | None = None
    lang: str | None = None  # the locale of a wording's values, such as "de" or "en-GB"
    pretrained: str | None = None
    examples: tuple[Record, ...] = ()
    instruction: str | None = None
    endpoint: str | None = None
    endpoint_model: str | None = None
    max_requests: int = 1000

    # What an editor asks of every text. Writers aim to meet it, and the check enforces it.
    name_field: str = ""  # the field that names a row; every text gives it
    require_fields: tuple[str, ...] = ()  # stated whenever the record has them
    max_words: int | None = None
    ban_words: tuple[str, ...] = ()  # or phrases; whole words, in any case

    # How sure a text must be.
    threshold: float = 0.0
    every_threshold: bool = False  # find every confidence, and the texts of other thresholds
    faithful: bool = False
    verifier: str | None = None  # "learned", "matching" or a folder

    # A trained model's search.
    beam: int = 8
    first_beam: int | None = None  # with `faithful`: tried before `beam`
    nbest: int = 1
    lenpen: float | None = None  # scores are divided by length ** lenpen
    min_len: int | None = None
    max_len_a: float = 0.0  # the longest output is a · (record's length) + b
    max_len_b: int | None = None
    no_repeat_ngram_size: int = 0
    allow_doubles: bool = False
    calibrated: bool = True
    as_of: int | None = None  # the year that decides the tense

    # Speed.
    device: str | None = None
    precision: str | None = None
    batch_size: int = 64
    buffer_size: int | None = None  # the most records to read before answering

    def __post_init__(self) -> None:
        for field in fields(self):
            kind = get_args(field.type)[0] if field.default is None else field.type  # X of X | None
            if kind in _TYPES and (value := getattr(self, field.name)) is not field.default:
                self._require(field.name, isinstance(value, _TYPES[kind][0]), _TYPES[kind][1])
        for name in ("beam", "first_beam", "batch_size", "max_words", "max_requests"):
            self._require(name, getattr(self, name) is None or getattr(self, name) >= 1, "above 0")
        for name in ("max_len_a", "max_len_b", "no_repeat_ngram_size"):
            self._require(name, 0 <= (getattr(self, name) or 0) < math.inf, "at least 0")
        longest = math.inf if self.max_len_b is None or self.max_len_a else self.max_len_b
        self._require(
            "min_len", 0 <= (self.min_len or 0) <= longest, "from 0 to the maximum length"
        )
        self._require("threshold", 0 <= self.threshold <= 1, "from 0 to 1")
        self._require("nbest", 1 <= self.nbest <= self.beam, "from 1 to the beam size")
        self._require("lenpen", abs(self.lenpen or 0) <= 10, "from -10 to 10")
        self._require("as_of", self.as_of is None or 1000 <= self.as_of <= 9999, "a year")

    @property
    def is_prompted(self) -> bool:
        """Whether a language model, here or at an endpoint, is to write whole texts."""
        return any(getattr(self, name) for name in _FOR_PROMPTS)

    @property
    def named_fields(self) -> tuple[str, ...]:
        """The fields that every text must state, if its record has them."""
        return tuple(filter(None, (self.name_field, *self.require_fields)))

    def banned_in(self, text: str) -> list[re.Match[str]]:
        if not self.ban_words:
            return []
        words = "|".join(r"\s+".join(map(re.escape, word.split())) for word in self.ban_words)
        return list(re.finditer(rf"(?<!\w)(?:{words})(?!\w)", text, re.IGNORECASE))

    def refuse_unused(self) -> None:
        """Refuse an option that the chosen writer would ignore."""
        if not self.endpoint:
            self._refuse(["endpoint_model", "max_requests"], "is for --endpoint; give that too")
        if self.path:
            why = "is for writing with no trained model; leave it or --path out"
            self._refuse((*_FOR_PROMPTS, "examples"), why)
            if not self.faithful:
                why = "acts on a trained model only with --faithful; give that too"
                self._refuse(_FOR_CHECKS, why)
            return
        self._refuse(_FOR_SEARCH, "is for a trained model's search; leave it out, or give --path")
        if self.endpoint:
            why = "names a local model; for an endpoint's, give --endpoint-model"
            self._refuse(["pretrained"], why)
            self._refuse(["threshold"], "needs confidences, which an endpoint lacks; leave it out")
        elif not self.is_prompted:
            why = "needs confidences, which a wording lacks; give --path or --pretrained"
            self._refuse(["threshold"], why)

    def _require(self, name: str, holds: bool, allowed: str) -> None:
        if not holds:
            raise CdecError(f"{name} is {getattr(self, name)!r}; it must be {allowed}")

    def _refuse(self, names: Sequence[str], why: str) -> None:
        for name in names:
            if getattr(self, name) != getattr(Options, name):
                raise CdecError(f"--{name.replace('_', '-')} {why}")
