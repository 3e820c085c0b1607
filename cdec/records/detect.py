"""Detect an input's format from its first bytes and its name."""

import json
import re
from itertools import islice

from cdec.errors import CdecError
from cdec.records.input_file import InputFile
from cdec.records.json_wrappers import could_wrap
from cdec.records.locate import format_by_suffix

_BINARY = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook; save it as a plain .xlsx or CSV",
    b"BZh91AY": "compressed with bzip2; unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip",
    b"%PDF-": "a PDF; export the records as CSV or JSON Lines",
}
_BOX = re.compile(r"[^\s:,]+(_1:[^\t]*|:<none>)(\t|$)")
_CELLS = re.compile(r"[,;\t|]|\w\[")
_JSON = re.compile(r'\{\s*("|\}|$)|\[\s*(\{|\]|$)')


def detect(source: InputFile, fallback: str | None) -> str:
    """Return the file's format. Its reader may then find a corpus's layout in it, such as E2E."""
    for magic, format in _BINARY.items():
        if source.head.startswith(magic):
            return format
    for magic, advice in _UNSUPPORTED.items():
        if source.head.startswith(magic):
            raise CdecError(f"{source.name}: is {advice}")
    named = format_by_suffix(source.path) if source.path else None
    if named in ("wikibio", "webnlg", "parquet", "xlsx"):
        return named
    # A comment says nothing of the format; the reader deals with it.
    lines = map(str.strip, islice(source.peek(), 1000))
    first = next((line for line in lines if line and not line.startswith("//")), "")
    if named == "jsonl":
        return "json" if first == "{" or (first[:1] == "[" and _JSON.match(first)) else named
    if named == "json":
        return named
    if _JSON.match(first):
        return "jsonl" if first[0] == "{" and _is_one_record(first) else "json"
    if named:
        return named
    if first.startswith("<"):
        return "webnlg"
    if _BOX.match(first):
        return "wikibio"
    if not first or first.strip('"').lower() == "mr" or _has_cells(source):
        return "csv"
    if fallback in ("csv", "tsv", "e2e"):
        return fallback
    raise CdecError(f"{source.name}: cannot tell what format this is; name it with --format")


def _has_cells(source: InputFile) -> bool:
    """Whether most lines hold a delimiter. From a pipe, which must not wait, one is enough."""
    lines = (line for line in source.peek() if line.strip())
    if source.is_stream:
        return any(map(_CELLS.search, islice(lines, 5)))
    found = [bool(_CELLS.search(line)) for line in islice(lines, 50)]
    return 2 * sum(found) > len(found)


def _is_one_record(line: str) -> bool:
    try:
        return not could_wrap(json.loads(line))
    except (ValueError, RecursionError):
        return line.endswith("}")  # a bad first row, which can be skipped
