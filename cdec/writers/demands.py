"""What an editor asks of every text. Writers aim to meet it, and the check enforces it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from cdec.errors import CdecError
from cdec.records.limits import listing, quote


@dataclass(frozen=True, kw_only=True)
class Demands:
    name_field: str = ""  # the field that names a row; every text gives it
    required_fields: tuple[str, ...] = ()  # stated whenever the record has them
    max_words: int | None = None
    banned_words: tuple[str, ...] = ()  # or phrases; whole words, in any case

    @property
    def named_fields(self) -> tuple[str, ...]:
        """The fields that every text must state, if its record has them."""
        return tuple(filter(None, (self.name_field, *self.required_fields)))

    def check_fields(self, known: Collection[str]) -> None:
        """Refuse a field that is not known: it is probably misspelt."""
        for name in self.named_fields:
            if name not in known:
                raise CdecError(f"there is no field {quote(name)}; give one of {listing(known)}")

    def banned_in(self, text: str) -> list[re.Match[str]]:
        if not self.banned_words:
            return []
        words = "|".join(r"\s+".join(map(re.escape, word.split())) for word in self.banned_words)
        return list(re.finditer(rf"(?<!\w)(?:{words})(?!\w)", text, re.IGNORECASE))


NO_DEMANDS = Demands()
