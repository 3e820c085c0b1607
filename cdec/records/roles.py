"""Decide which column is the text, which is the id, and which are left out."""

import logging
import re
from collections.abc import Iterable

from cdec.errors import CdecError
from cdec.records.limits import listing, quote
from cdec.records.names import disguised, loose_name, normalise_name
from cdec.records.options import DEFAULTS, ReadOptions

logger = logging.getLogger(__name__)

TEXT_NAMES = (
    *("text", "texts", "description", "descriptions", "ref", "refs", "reference", "references"),
    *("summary", "target", "target_text", "sentence", "bio", "biography", "human_reference"),
)
# Such as `Body (HTML)`, if no column has one of the names above.
_MARKED_UP_TEXT = re.compile(rf"(?:body|content|{'|'.join(TEXT_NAMES)})_?\(?html\)?")


class ColumnRoles:
    """The roles of an input's columns, by normalised name, decided as the columns appear.

    A `named_` column comes from this run's flags, and a `remembered_` one from the model's
    training.
    """

    def __init__(self, options: ReadOptions, remembered: ReadOptions | None, need_text: bool):
        remembered = remembered or DEFAULTS
        self.need_text = need_text
        self.named_text = _normalised(options.text_field)
        self.named_id = _normalised(options.id_field)
        self.named_ignored = tuple(filter(None, map(_normalised, options.ignore_fields)))
        self.remembered_text = _normalised(remembered.text_field)
        self.remembered_id = _normalised(remembered.id_field)
        remembered_ignored = tuple(filter(None, map(_normalised, remembered.ignore_fields)))
        self.named_group = _normalised(options.group_by)
        remembered_group = _normalised(remembered.group_by)
        self.group = remembered_group if options.group_by is None else self.named_group
        self.private, self.products = remembered.private, remembered.products
        self._withheld: set[str] = set()  # the columns that `private` names
        self.asked_fields = {*options.fields, *remembered.fields}
        # Repeating a flag of the training run is no typing mistake, so its column may be absent.
        self._remembered = {self.remembered_text, self.remembered_id, *remembered_ignored}
        self._remembered.add(remembered_group)
        self.ignored = tuple(dict.fromkeys((*self.named_ignored, *remembered_ignored)))
        # Ignored columns that have no other role. What they hold need not be text.
        others = (self.named_text, self.named_id, self.remembered_text, self.remembered_id)
        self.unused = frozenset(self.ignored) - {*others, self.group}
        self.text = self.named_text
        self.id = self.named_id
        named = (self.text, self.id, self.remembered_text, self.remembered_id, *self.ignored)
        self.hidden = {name for name in named if name}
        self.seen: dict[str, None] = {}
        self.ignored_pairs: set[str] = set()  # ignored fields that were a pair's name, not a column

    @property
    def has_group(self) -> bool:
        """Whether rows are to be joined. A model's column counts only if this input has it."""
        return self.group is not None and (
            self.group in self.seen or self.group not in self._remembered
        )

    def add_columns(self, names: Iterable[str], where: str, *, are_fields: bool = True) -> None:
        """Register columns. `are_fields` is False if those without a role go unused, as in E2E."""
        new = [name for name in names if name not in self.seen]
        if not new:
            return
        self.seen.update(dict.fromkeys(new))
        if self.ignored:  # a model that was trained on a review knows them only in disguise
            self.hidden.update(name for name in new if disguised(name) in self.ignored)
        private = set(map(loose_name, self.private))
        self._withheld.update(name for name in new if loose_name(name) in private)
        self.hidden |= self._withheld
        if self.id is None:
            ids = (self.remembered_id, "id")
            self.id = next((n for n in ids if n in new and self._is_free(n)), None)
        if self.text is None:
            self.text = self._detect_text(new, where, are_fields)
        if self.text:
            self.hidden.add(self.text)
        if "id" not in self.asked_fields:
            self.hidden.add("id")

    def check(self, where: str, *, has_text: bool = False, complete: bool = True) -> None:
        """Raise if a flag names a missing column. `complete` says that no more columns can come."""
        named = [("--text-field", self.named_text), ("--id-field", self.named_id)]
        named.append(("--group-by", self.named_group))
        if complete:
            absent = (name for name in self.named_ignored if name not in self.ignored_pairs)
            named += [("--ignore-fields", name) for name in absent]
        for flag, name in named:
            is_optional = name in self._remembered and not (
                self.need_text and name == self.named_text
            )
            if name and self.seen.keys().isdisjoint((name, disguised(name))) and not is_optional:
                raise CdecError(
                    f"{where}: there is no column {quote(name)}; "
                    f"give {flag} one of these: {listing(self.seen)}"
                )
        if self.need_text and self.text is None and not has_text:
            raise CdecError(
                f"{where}: no text column among {listing(self.seen)}; name it with --text-field"
            )

    def _is_free(self, name: str | None) -> bool:
        return name not in (*self.named_ignored, *self._withheld, self.named_text, self.named_id)

    def _detect_text(self, names: list[str], where: str, are_fields: bool) -> str | None:
        if self.remembered_text in names and self._is_free(self.remembered_text):
            return self.remembered_text
        if self.remembered_text and are_fields and not self.need_text:
            return None  # any other likely name was a field in training, and stays one
        usual = TEXT_NAMES if are_fields else (*TEXT_NAMES, "output")
        taken = self.hidden | self.asked_fields | {self.group}
        found = [name for name in names if name in usual and name not in taken]
        if not found:
            found = [n for n in names if _MARKED_UP_TEXT.fullmatch(n) and n not in taken]
        if len(found) > 1 and "output" in found:
            found.remove("output")  # a system's output beside the reference
        if len(found) < 2:
            return found[0] if found else None
        ambiguity = f"{where}: any of {listing(found)} could be the text"
        if self.need_text:
            raise CdecError(f"{ambiguity}; choose one with --text-field")
        logger.warning("%s, so none is used; choose one with --text-field", ambiguity)
        self.hidden.update(found)
        return None


def _normalised(header: str | None) -> str | None:
    return normalise_name(header) or None if header else None
