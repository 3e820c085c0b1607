"""Reading a Shopify or WooCommerce export as products, with only what a shopper may be told."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from cdec.records.meanings import Column, Meanings
from cdec.records.names import loose_name, normalise_name
from cdec.records.record import Fact, Record
from cdec.scratch import Spool

_PAIR_PART = re.compile(r"(?:option\d|attribute_\d+)_(?:name|value|value\(s\))")
_NO_OPTION = "Default Title"  # Shopify's value for a product with one variant
_OWN_PRICES = ("regular_price", "sale_price")  # all that a WooCommerce variation adds


class Shop(NamedTuple):
    """A kind of export. Columns are given by their normalised names."""

    name: str
    marks: tuple[set[str], ...]  # its header has one of each set
    public: re.Pattern[str]  # the columns that describe a product; all others are bookkeeping
    text_headings: tuple[str, ...]
    meanings: Meanings

    def is_option(self, field: str) -> bool:
        """Whether a product's field is one of its options, which are named by cells."""
        return not (self.public.fullmatch(field) or field.startswith(("variant_", "tags")))


_SHOPIFY = Shop(
    "Shopify",
    ({"handle", "url_handle"}, {"title"}, {"variant_price", "option1_name", "option1_value"}),
    re.compile(rf"title|vendor|type|(?:variant_)?price|{_PAIR_PART.pattern}"),
    ("Body (HTML)", "Description"),
    Meanings(columns={"variant_price": Column(means="price")}),
)
_WOOCOMMERCE = Shop(
    "WooCommerce",
    ({"type"}, {"name"}, {"regular_price"}, {"published", "parent", "in_stock?"}),
    re.compile(
        rf"name|brands|categories|(?:regular|sale)_price|(?:weight|length|width|height)_\(.*\)"
        rf"|{_PAIR_PART.pattern}"
    ),
    ("Description",),
    Meanings(columns={"categories": Column(means="category"), "brands": Column(means="brand")}),
)


@lru_cache(maxsize=16)
def shop_of(headings: tuple[str, ...]) -> Shop | None:
    names = set(map(normalise_name, headings))
    return next((s for s in (_SHOPIFY, _WOOCOMMERCE) if all(names & own for own in s.marks)), None)


def variants(rows: Iterable[Record], shop: Shop, asked: Collection[str]) -> Iterator[Record]:
    """Give each row its product's key, and take out the bookkeeping that is not `asked` for."""
    wanted = set(map(loose_name, asked))
    keys: dict[str, str] = {}  # a variation may name its product by SKU or by id, and come first
    if shop is _WOOCOMMERCE:
        rows = Spool(rows)
        keys = {f"id:{own.get('id')}": own["sku"] for own in map(_cells, rows) if own.get("sku")}
    for number, row in enumerate(rows):
        cells = _cells(row)
        facts = [
            f for f in row.facts if shop.public.fullmatch(f.name) or loose_name(f.name) in wanted
        ]
        if shop is _SHOPIFY:
            key = cells.get("handle") or cells.get("url_handle", "")
            facts = [fact for fact in facts if fact.value != _NO_OPTION]
            facts = [
                f._replace(value="Option") if f[1] == "Title" and f.name != "title" else f
                for f in facts
            ]
        elif "variation" in cells["type"] and (parent := cells.get("parent")):
            key, facts = keys.get(parent, parent), [f for f in facts if f.name in _OWN_PRICES]
        elif "variable" in cells["type"]:
            key = cells.get("sku") or f"id:{cells.get('id') or number}"
        else:
            key = ""
        id = key if shop is _SHOPIFY and key and isinstance(row.id, int) else row.id
        kept = row.with_facts([item for fact in facts for item in _items(fact)])
        yield replace(kept, id=id, key=row.key or key, rows=(row.columns,), positions=())


def without_stray_options(product: Record, asked: Collection[str]) -> Record:
    """Take out an option's name that has no value, and a value that has no name."""
    facts = [f for f in product.facts if f.name in asked or not _PAIR_PART.fullmatch(f.name)]
    return product if len(facts) == len(product.fields) else product.with_facts(facts)


def _cells(row: Record) -> dict[str, str]:
    return {normalise_name(heading): cell.strip() for heading, cell in row.columns}


def _items(fact: Fact) -> list[Fact]:
    """WooCommerce lists an attribute's values in one cell, and a category after its parents."""
    if not (fact.name.endswith("value(s)") or fact.name == "categories"):
        return [fact]
    items = (
        item.replace("\\,", ",").rpartition(" > ")[2].strip()
        for item in re.split(r"(?<!\\), ", fact.value)
    )
    return [fact._replace(value=item) for item in items if item and item != "Uncategorized"]
