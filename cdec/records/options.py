"""What a user can say about how an input is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

FORMATS = (
    "csv",
    "tsv",
    "xlsx",
    "parquet",
    "json",
    "jsonl",
    "e2e",
    "webnlg",
    "totto",
    "wikibio",
    "wikibio-hub",
)


@dataclass(frozen=True)
class ReadOptions:
    """The input flags that all commands share. None means "detect it"."""

    format: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    ignore_fields: tuple[str, ...] = ()
    skip_invalid: bool = False
    encoding: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    group_by: str | None = None  # "" joins no rows, whatever a model remembers
    # Normalised names that a flag or a wording gives. They are fields, even `target` or `id`.
    fields: tuple[str, ...] = ()
    private: tuple[str, ...] = ()  # as a wording file spells them; they never become fields
    products: bool = False  # read a shop's export as its products, without the bookkeeping

    def to_json(self) -> dict[str, Any]:
        """The part that a model folder remembers; the rest describes one file only."""
        return {
            "format": self.format,
            "text_field": self.text_field,
            "id_field": self.id_field,
            "ignore_fields": list(self.ignore_fields),
            "group_by": self.group_by,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "ReadOptions":
        return cls(
            format=data.get("format"),
            text_field=data.get("text_field"),
            id_field=data.get("id_field"),
            ignore_fields=tuple(data.get("ignore_fields") or ()),
            group_by=data.get("group_by"),
        )


DEFAULTS = ReadOptions()
