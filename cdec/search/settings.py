"""The options of generation, shared by the command, the Python API and the fairseq plugin."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real

from cdec.errors import CdecError

_FRACTIONAL = ("threshold", "lenpen", "max_len_a")


@dataclass(frozen=True, kw_only=True)
class Settings:
    threshold: float = 0.0
    every_threshold: bool = False  # also find the texts that other thresholds would give
    faithful: bool = False
    beam: int = 8
    verifier: str | None = None  # with `faithful`: "learned", "matching" or a folder
    first_beam: int | None = None  # with `faithful`: tried before `beam`; None: the model's
    nbest: int = 1
    lenpen: float | None = None  # scores are divided by length ** lenpen; None: the model's
    min_len: int | None = None  # None: the model's
    max_len_a: float = 0.0  # the longest output is a · (record's length) + b
    max_len_b: int | None = None  # None: the longest training text
    no_repeat_ngram_size: int = 0
    allow_doubles: bool = False
    calibrated: bool = True
    as_of: int | None = None  # the year that decides the tense; None: the training corpus's
    batch_size: int = 64

    def __post_init__(self) -> None:
        for field in (field for field in fields(self) if field.name != "verifier"):
            value, whole = getattr(self, field.name), field.name not in _FRACTIONAL
            if not isinstance(value, Integral if whole else Real) and (value, field.default) != (
                None,
                None,
            ):
                kind = "a whole number" if whole else "a number"
                raise CdecError(f"{field.name} is {value!r}; it must be {kind}")
        longest = math.inf if self.max_len_b is None or self.max_len_a else self.max_len_b
        rules = [
            ("threshold", 0 <= self.threshold <= 1, "from 0 to 1"),
            ("beam", self.beam >= 1, "at least 1"),
            ("first_beam", self.first_beam is None or self.first_beam >= 1, "at least 1"),
            ("nbest", 1 <= self.nbest <= self.beam, "from 1 to the beam size"),
            ("lenpen", abs(self.lenpen or 0) <= 10, "from -10 to 10"),
            ("max_len_a", 0 <= self.max_len_a < math.inf, "at least 0"),
            ("max_len_b", self.max_len_b is None or self.max_len_b >= 0, "at least 0"),
            ("min_len", 0 <= (self.min_len or 0) <= longest, "from 0 to the maximum length"),
            ("no_repeat_ngram_size", self.no_repeat_ngram_size >= 0, "at least 0"),
            ("as_of", self.as_of is None or 1000 <= self.as_of <= 9999, "a year"),
            ("batch_size", self.batch_size >= 1, "at least 1"),
        ]
        for name, holds, allowed in rules:
            if not holds:
                raise CdecError(f"{name} is {getattr(self, name)}; it must be {allowed}")
