"""The `Record` type, and one reader for each format."""

from cdec.records.names import normalise_name
from cdec.records.objects import records_from_objects
from cdec.records.options import FORMATS, ReadOptions
from cdec.records.record import Fact, Record, record_from_line, record_to_line
from cdec.records.stream import RecordStream, read_records

__all__ = [
    "FORMATS",
    "Fact",
    "ReadOptions",
    "Record",
    "RecordStream",
    "normalise_name",
    "read_records",
    "record_from_line",
    "record_to_line",
    "records_from_objects",
]
