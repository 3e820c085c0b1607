"""Which column is the text, which is the id, and which are left out."""

import logging
from collections.abc import Iterable

from cdec.errors import CdecError
from cdec.records.limits import listing, quote
from cdec.records.names import normalise_name
from cdec.records.options import DEFAULTS, ReadOptions

logger = logging.getLogger(__name__)

TEXT_NAMES = (
    *("text", "texts", "description", "descriptions", "ref", "refs", "reference", "references"),
    *("summary", "target", "target_text", "sentence", "bio", "biography", "human_reference"),
)


class Roles:
    """The roles of an input's columns, by normalised name, settled as the columns are seen."""

    def __init__(self, options: ReadOptions, remembered: ReadOptions | None, need_text: bool):
        remembered = remembered or DEFAULTS
        self.need_text = need_text
        self.named_text = _name(options.text_field)
        self.named_id = _name(options.id_field)
        self.named_ignored = tuple(filter(None, map(_name, options.ignore_fields)))
        self.known_text = _name(remembered.text_field)
        self.known_id = _name(remembered.id_field)
        known_ignored = tuple(filter(None, map(_name, remembered.ignore_fields)))
        # Repeating a flag of the training run is no typing mistake, so its column may be absent.
        self._known = {self.known_text, self.known_id, *known_ignored}
        self.ignored = tuple(dict.fromkeys((*self.named_ignored, *known_ignored)))
        self.text = self.named_text
        self.id = self.named_id
        named = (self.text, self.id, self.known_text, self.known_id, *self.ignored)
        self.hidden = {name for name in named if name}
        self.seen: dict[str, None] = {}

    def see(self, names: Iterable[str], where: str, *, are_fields: bool = True) -> None:
        """Note some columns. `are_fields` is False where columns without a role are unused."""
        new = [name for name in names if name not in self.seen]
        if not new:
            return
        self.seen.update(dict.fromkeys(new))
        if self.id is None:
            ids = (self.known_id, "id")
            self.id = next((n for n in ids if n in new and self._is_free(n)), None)
        if self.text is None:
            self.text = self._detect_text(new, where, are_fields)
        self.hidden.update(name for name in (self.text, "id") if name)

    def check(self, where: str, *, has_text: bool = False, complete: bool = True) -> None:
        """Refuse a named column that was not seen; ignored ones only if no more can come."""
        named = [("--text-field", self.named_text), ("--id-field", self.named_id)]
        if complete:
            named += [("--ignore-fields", name) for name in self.named_ignored]
        for flag, name in named:
            is_optional = name in self._known and not (self.need_text and name == self.named_text)
            if name and name not in self.seen and not is_optional:
                raise CdecError(
                    f"{where}: there is no column {quote(name)}; "
                    f"give {flag} one of these: {listing(self.seen)}"
                )
        if self.need_text and self.text is None and not has_text:
            raise CdecError(
                f"{where}: no text column among {listing(self.seen)}; name it with --text-field"
            )

    def _is_free(self, name: str | None) -> bool:
        return name not in self.named_ignored and name not in (self.named_text, self.named_id)

    def _detect_text(self, names: list[str], where: str, are_fields: bool) -> str | None:
        if self.known_text in names and self._is_free(self.known_text):
            return self.known_text
        if self.known_text and are_fields and not self.need_text:
            return None  # any other likely name was a field in training, and stays one
        usual = TEXT_NAMES if are_fields else (*TEXT_NAMES, "output")
        found = [name for name in names if name in usual and name not in self.hidden]
        if len(found) > 1 and "output" in found:
            found.remove("output")  # a system's output beside the reference
        if len(found) < 2:
            return found[0] if found else None
        doubt = f"{where}: any of {listing(found)} could be the text"
        if self.need_text:
            raise CdecError(f"{doubt}; choose one with --text-field")
        logger.warning("%s, so none is used; choose one with --text-field", doubt)
        self.hidden.update(found)
        return None


def _name(header: str | None) -> str | None:
    return normalise_name(header) or None if header else None
