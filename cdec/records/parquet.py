"""Parquet, through pyarrow, a batch of rows at a time."""

import re
from collections.abc import Iterator
from typing import Any

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.input_file import InputFile
from cdec.records.limits import quote
from cdec.records.mappings import read_mappings
from cdec.records.record import Record
from cdec.records.values import float_to_text, has_fractions, make_object

_BATCH = 1024


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    return read_mappings(_objects(source), source.name, builder, is_stream=False)


def _objects(source: InputFile) -> Iterator[tuple[str, object]]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise CdecError(
            f"{source.name}: is a Parquet file; install pyarrow, or the `parquet` extra"
        ) from None
    try:
        file = pyarrow.parquet.ParquetFile(source.seekable())
        schema = file.schema_arrow
        # pandas stores an unnamed index under such a name.
        names = [name for name in schema.names if not name.startswith("__index_level_")]
        for name in names:
            if len(schema.get_all_field_indices(name)) > 1:
                raise CdecError(f"{source.name}: two columns are called {quote(name)}; rename one")
        floats = [name for name in names if pyarrow.types.is_floating(schema.field(name).type)]
        fractional = {
            name
            for batch in (file.iter_batches(columns=floats, use_threads=False) if floats else ())
            for name in floats
            if has_fractions(batch[name].to_numpy(zero_copy_only=False))
        }
        number = 0
        for batch in file.iter_batches(_BATCH, use_threads=False):
            columns = [_values(batch[name], name in fractional) for name in names]
            for cells in zip(*columns, strict=True):
                number += 1
                yield f"{source.name}, row {number}", dict(zip(names, cells, strict=True))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise CdecError(
            f"{source.name}: is damaged, cut short or not Parquet; copy or export it again"
        ) from error


def _values(column: Any, is_fractional: bool) -> Any:
    import pyarrow

    if is_fractional:
        return map(float_to_text, column.to_numpy(zero_copy_only=False))
    if pyarrow.types.is_timestamp(column.type):  # Python's datetime has no nanoseconds
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    values = column.to_pylist()
    if re.search("float|map<", str(column.type)):
        return [_restored(value, column.type) for value in values]
    return values


def _restored(value: Any, kind: Any) -> Any:
    """Undo two things that `to_pylist` does: 19.99 becomes 19.989999771118164, and a map a list."""
    from pyarrow import types

    kind = getattr(kind, "storage_type", kind)
    if value is None:
        return None
    if types.is_floating(kind):
        return kind.to_pandas_dtype()(value)  # numpy's type of that width
    if types.is_map(kind):
        return make_object([(key, _restored(item, kind.item_type)) for key, item in value])
    if types.is_struct(kind):
        return {field.name: _restored(value[field.name], field.type) for field in kind}
    if isinstance(value, list):
        return [_restored(item, kind.value_type) for item in value]
    return value
