"""Records from objects, wherever they came from: JSON, Parquet or Python."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from cdec.records import e2e, totto, wikibio_hub
from cdec.records.builder import Cells, RecordBuilder
from cdec.records.flatten import Leaf, flatten
from cdec.records.limits import TOO_DEEP, BadRow, quote
from cdec.records.names import field_name
from cdec.records.record import KeyPath, Record
from cdec.records.roles import TEXT_NAMES, ColumnRoles
from cdec.records.triples import parse_triple
from cdec.records.values import (
    JsonNumber,
    check_characters,
    clean,
    is_nested,
    make_object,
    texts,
    to_text,
)

_LOOK_AHEAD = 200  # objects need not all have the same keys
_LAYOUTS = ("totto", "wikibio-hub")


def read_mappings(
    items: Iterator[tuple[str, object]],
    name: str,
    builder: RecordBuilder,
    *,
    is_stream: bool,
    merge: bool = True,
) -> Generator[Record, None, None]:
    """`items` are (place, object), with a `BadRow` in the place of one that did not parse.

    Without `merge`, E2E rows of one record stay apart.
    """
    if shared := dict(builder.partition):
        items = ((where, _with_columns(item, shared)) for where, item in items)
    start = list(islice(items, 1))
    items = chain(start, items)
    if start and _is_e2e(*start[0], builder):
        yield from e2e.group(_e2e_rows(items, name, builder), builder, merge=merge)
        return
    if not is_stream or builder.roles.need_text:
        start = list(islice(items, _LOOK_AHEAD))
        _settle_roles([item for _, item in start], name, builder)
        items = chain(start, items)
    for where, item in items:
        try:
            yield _record(item, where, builder)
        except BadRow as fault:
            builder.reject(where, fault)
        except RecursionError:  # from quoting a deep list in a message
            builder.reject(where, TOO_DEEP)


def _with_columns(item: object, shared: dict[str, str]) -> object:
    """Add the columns that the object lacks."""
    if isinstance(item, dict):
        missing = [(key, value) for key, value in shared.items() if key not in item]
        return make_object([*item.items(), *missing])
    return item


def _is_e2e(where: str, item: object, builder: RecordBuilder) -> bool:
    try:
        data = _by_name(item)
    except BadRow:
        return builder.options.format == "e2e"
    if builder.options.format != "e2e" and _layout(data, builder) != "flat":
        return False
    cells = [value if isinstance(value, str) else "" for value in data.values()]
    return e2e.applies(list(data), [cells], where, builder)


def _e2e_rows(
    items: Iterator[tuple[str, object]], name: str, builder: RecordBuilder
) -> Iterator[tuple[str, Cells, Cells]]:
    for where, item in items:
        try:
            data = _by_name(item)
            leaves = flatten(data, builder.roles.unused)
            builder.roles.add_columns(_names(leaves), name, are_fields=False)
            yield where, tuple(leaf[:2] for leaf in leaves), _columns(data, leaves)
        except BadRow as fault:
            builder.reject(where, fault)


def _settle_roles(items: list[object], name: str, builder: RecordBuilder) -> None:
    """Find the text and id among the first objects' keys, and fail early if they are absent."""
    names: dict[str, None] = {}
    all_flat = True
    for item in items:
        with suppress(BadRow):  # reported when its turn comes
            data = _by_name(item)
            if _layout(data, builder) == "flat":
                names.update(dict.fromkeys(_names(flatten(item, builder.roles.unused))))
            else:
                all_flat = False
                if "table" in data or "triples" in data:
                    builder.has_text |= any(key in data for key in TEXT_NAMES)
    builder.roles.add_columns(names, name)
    note_ids(items, builder)
    if names and all_flat:
        builder.roles.check(name, has_text=builder.has_text, complete=False)


def note_ids(items: Iterable[object], builder: RecordBuilder) -> None:
    """Show the builder the first objects' ids, so that it makes up none that they have."""
    keys = {builder.roles.id, builder.roles.remembered_id, "id"}
    for item in islice(items, _LOOK_AHEAD):
        with suppress(BadRow):
            for key, value in _by_name(item).items():
                if key in keys:
                    builder.note_id(to_text(value))


def _by_name(item: object) -> dict[str, Any]:
    if isinstance(item, BadRow):
        raise item
    if not isinstance(item, Mapping):
        kind = "a list" if is_nested(item) else quote(item)
        raise BadRow(f'a record must be an object, not {kind}; write it as {{"name": "Ada"}}')
    return {field_name(key): value for key, value in item.items()}


def _layout(data: dict[str, Any], builder: RecordBuilder) -> str:
    if builder.options.format in _LAYOUTS:
        return builder.options.format
    if "highlighted_cells" in data and "table" in data:
        return "totto"
    if isinstance(data.get("input_text"), Mapping) and "table" in data["input_text"]:
        return "wikibio-hub"
    return "own" if is_nested(data.get("table")) or is_nested(data.get("triples")) else "flat"


def _record(item: Any, where: str, builder: RecordBuilder) -> Record:
    data = _by_name(item)
    layout = _layout(data, builder)
    if layout == "flat":
        return _flat(item, data, where, builder)
    roles = builder.roles
    roles.seen.update(dict.fromkeys(data))
    id_keys = (
        roles.named_id,
        roles.remembered_id,
        "id",
        "example_id" if layout == "totto" else None,
    )
    id = next((_id(data[key]) for key in id_keys if key in data.keys() - roles.unused), None)
    key = clean(to_text(data[roles.group])) if roles.group in data else ""
    if layout == "own":
        return _own(data, id, key, builder)
    fields, references = totto.parse(data) if layout == "totto" else wikibio_hub.parse(data)
    if roles.named_text in data and roles.named_text != "target_text":
        references = texts(data[roles.named_text])
    if builder.position == builder.skipped:
        builder.format = layout
    builder.has_text |= bool(references)
    return builder.from_fields(fields, references, id=id, key=key)


def _flat(
    item: Mapping[Any, Any], data: dict[str, Any], where: str, builder: RecordBuilder
) -> Record:
    roles = builder.roles
    leaves = flatten(item, roles.unused)
    roles.add_columns(_names(leaves), where)
    if any(roles.text in leaf.parents and leaf.value for leaf in leaves):
        raise BadRow(f"{quote(roles.text)} is an object; name its text with --text-field")
    cells, paths = _cells(leaves, roles)
    id = _id(data[roles.id]) if roles.id in data else None
    number = id if isinstance(id, int) else None
    return builder.from_row(cells, _columns(item, leaves), number, paths)


def _cells(leaves: list[Leaf], roles: ColumnRoles) -> tuple[list[tuple[str, str]], list[KeyPath]]:
    """Return each (name, value), and each path, except for the parts of a hidden object."""
    kept = [
        leaf
        for leaf in leaves
        if leaf.name
        if leaf.name in (roles.text, roles.id) or roles.hidden.isdisjoint(leaf.parents)
    ]
    return [leaf[:2] for leaf in kept], [leaf.path for leaf in kept]


def _columns(item: Mapping[Any, Any], leaves: list[Leaf]) -> Cells:
    """The object's keys and values as written; a nested value's parts are joined by `; `."""
    columns = []
    for key, value in item.items():
        if not (is_nested(value) or isinstance(value, bytes | bytearray)):
            cell = to_text(value)
        else:
            name = field_name(key)
            cell = "; ".join(v for n, v, parents, _ in leaves if v and name == (*parents, n)[0])
        header = str(key)
        check_characters(header + cell)
        columns.append((header, cell))
    return tuple(columns)


def _names(leaves: list[Leaf]) -> list[str]:
    return list(dict.fromkeys(n for leaf in leaves for n in (*leaf.parents, leaf.name) if n))


def _own(data: dict[str, Any], id: str | int | None, group: str, builder: RecordBuilder) -> Record:
    """Our own form: `table` or `triples`, and the texts. Other keys are not fields."""
    roles = builder.roles
    keys = (roles.named_text,) if roles.named_text else (roles.remembered_text, *TEXT_NAMES)
    key = next((key for key in keys if key in data and key not in roles.named_ignored), None)
    builder.has_text |= key is not None
    references = texts(data[key]) if key else ()
    columns = _stored_columns(data.get("columns"))
    if is_nested(data.get("triples")):
        triples = list(filter(None, map(parse_triple, data["triples"])))
        if triples or not is_nested(data.get("table")):
            return builder.from_fields(
                (), references, triples=triples, id=id, columns=columns, key=group
            )
    leaves = [leaf for leaf in _table(data["table"]) if leaf.name and leaf.value]
    if stored := _stored_paths(data.get("paths"), len(leaves)):
        leaves = [leaf._replace(path=path) for leaf, path in zip(leaves, stored, strict=True)]
    if roles.hidden:  # a flag may name an object, and is checked against these
        roles.seen.update(dict.fromkeys(_names(leaves)))
    cells, paths = _cells(leaves, roles)
    return builder.from_fields(cells, references, id=id, columns=columns, key=group, paths=paths)


def _table(table: Any) -> list[Leaf]:
    if isinstance(table, Mapping):
        return flatten(table)
    leaves = []
    for pair in table:
        is_list = type(pair) is list or (is_nested(pair) and not isinstance(pair, Mapping))
        if not is_list or len(pair) != 2:
            raise BadRow(f"{quote(pair)} in the table is not a pair; write it as [field, value]")
        key, value = pair
        if type(key) is str and type(value) is str:
            leaves.append(Leaf(field_name(key), clean(value), (), (key,)))
        else:
            leaves += flatten({to_text(key): value})
    return leaves


def _stored_columns(columns: object) -> Cells:
    """The `columns` that `record_to_line` wrote; anything else under that key is not ours."""
    if not isinstance(columns, list):
        return ()
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in columns):
        return ()
    pairs = tuple((to_text(header), to_text(cell)) for header, cell in columns)
    check_characters("".join(chain.from_iterable(pairs)))
    return pairs


def _stored_paths(paths: object, count: int) -> list[KeyPath]:
    """The `paths` that `record_to_line` wrote for `count` fields; anything else is not ours."""
    if not isinstance(paths, list) or len(paths) != count:
        return []
    if not all(isinstance(path, list) and not any(map(is_nested, path)) for path in paths):
        return []
    return [tuple(map(_id, path)) for path in paths]


def _id(value: Any) -> str | int:
    """A number stays a number if that keeps its spelling."""
    text = clean(to_text(value))
    is_number = isinstance(value, JsonNumber) or not isinstance(value, str | bytes)
    if is_number and len(text) < 40 and text.removeprefix("-").isdecimal() and text != "-0":
        return int(text)
    return text
