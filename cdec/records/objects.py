"""Records from Python mappings or a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from cdec.errors import CdecError
from cdec.records.limits import quote
from cdec.records.options import DEFAULTS, ReadOptions
from cdec.records.stream import RecordStream, records_of


def records_from_objects(
    objects: Any,
    options: ReadOptions = DEFAULTS,
    *,
    need_text: bool = False,
    remembered: ReadOptions | None = None,
    name: str = "records",
) -> RecordStream:
    """Lazily read mappings shaped like JSON Lines lines, or the rows of a pandas DataFrame."""
    from cdec.records.builder import RecordBuilder
    from cdec.records.mappings import note_ids, read_mappings

    if hasattr(objects, "columns") and hasattr(objects, "iloc"):
        objects = _rows(objects)
    elif isinstance(objects, Mapping | str | bytes) or not isinstance(objects, Iterable):
        raise CdecError(
            f"{name}: got a {type(objects).__name__}; pass a list of dicts or a DataFrame"
        )
    # A caller counts on a result for each object, so only its own `group_by` joins them.
    builder = RecordBuilder(
        replace(options, group_by=options.group_by or ""), remembered, need_text
    )
    if isinstance(objects, list | tuple):  # any other iterable may be a stream, which must not wait
        note_ids(objects, builder)
    items = ((f"{name}[{index}]", item) for index, item in enumerate(objects))
    rows = read_mappings(items, name, builder, is_stream=True, merge=False)
    return RecordStream(records_of(rows, name, builder), builder)


def _rows(frame: Any) -> Iterator[dict[str, Any]]:
    from cdec.records.values import float_to_text, has_fractions

    if all(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()  # a named index is a column that was set aside
    columns: dict[str, Any] = {}
    for number, label in enumerate(frame.columns):
        header = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        if header in columns:
            raise CdecError(f"records: two columns are called {quote(header)}; rename one")
        column = frame.iloc[:, number]
        if column.dtype.kind == "f":
            column = column.to_numpy(na_value=float("nan"))  # keeps a float32's short spelling
            if has_fractions(column):
                column = map(float_to_text, column)
        columns[header] = column
    for _, *cells in zip(range(len(frame)), *columns.values(), strict=True):
        yield dict(zip(columns, cells, strict=True))
