"""Laying out texts as the rows of the shop's export that they were written from."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cdec.records import Record, normalise_name
from cdec.records.meanings import headings_of
from cdec.records.shops import Shop
from cdec.report.spreadsheet import safe_cell
from cdec.results import NEEDS_REVIEW, Generation


def shop_rows(results: Iterable[tuple[Record, Generation]], shop: Shop) -> Iterator[list[str]]:
    """Yield the header and every row, with each product's text in its first row.

    The file has no room for a status, so a text that needs review stays out of it.
    """
    header: list[str] = []
    for record, generation in results:
        if not header:
            header = list(headings_of(record))
            names, own = list(map(normalise_name, header)), map(normalise_name, shop.text_headings)
            at = next((names.index(name) for name in own if name in names), len(header))
            header += shop.text_headings[:1] * (at == len(header))
            yield header
        rows = [[cells.get(heading, "") for heading in header] for cells in map(dict, record.rows)]
        if generation.text and generation.status != NEEDS_REVIEW:
            own_rows = (r for r in rows if "parent" not in names or not r[names.index("parent")])
            for row in islice(own_rows, 1):
                row[at] = generation.text if generation.is_html else _as_html(generation.text)
        yield from rows


def shop_cell(text: str) -> str:
    """Guard only what could run as a formula: a shop would import the apostrophe of "'- wool"."""
    return safe_cell(text) if re.match(r"\s*(?:[=@＝＠]|.*[(|!])", text, re.DOTALL) else text


def _as_html(text: str) -> str:
    """Both shops show a description as HTML."""
    paragraphs = html.escape(text, quote=False).split("\n\n")
    return "".join(f"<p>{own}</p>".replace("\n", "<br>") for own in paragraphs)
