"""Turn a stream of bytes into text, a block at a time."""

import codecs
import logging
import re
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import chain

from cdec.errors import CdecError
from cdec.records.limits import MAX_LINE, quote

logger = logging.getLogger(__name__)

# Given every code page, charset-normalizer takes short Windows-1252 files for Big5 and the like.
_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# It is tuned for prose: left to its own threshold and ranking, it misreads tables of symbols.
_MOST_MESS = 3.0
_PREFERENCE = {"utf_8": 2, "cp1252": 1}
_BLOCK_SIZE = 1 << 20
_XML_DECLARATION = re.compile(rb"<\?xml[^>]*encoding=[\"'](?!utf)([\w.-]+)", re.IGNORECASE)
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}")  # Western accents stand among ASCII letters
_NON_ASCII_LINE = re.compile(rb"[\x80-\xff].*\n?")


def decode(stream: BufferedIOBase, name: str, encoding: str | None) -> Iterator[str]:
    """Yield the stream's text. Bytes that do not decode become lone surrogates.

    Plain ASCII says nothing of the encoding, so the choice waits for the first other block.
    """
    blocks = iter(lambda: _read_block(stream), b"")
    for block in blocks:
        if encoding is None and (declared := _XML_DECLARATION.match(block)):
            encoding = declared[1].decode()
        if encoding is None and block.isascii() and b"\0" not in block:
            yield block.decode()
            continue
        encoding = encoding or _detect(block, name)
        try:
            yield from codecs.iterdecode(chain([block], blocks), encoding, "surrogateescape")
        except (UnicodeError, LookupError):
            raise CdecError(
                f"{name}: not valid {encoding}; save it as UTF-8 or pass the right --encoding"
            ) from None


def _read_block(stream: BufferedIOBase) -> bytes:
    """Read what has arrived, and on to where a character ends in each of `_ENCODINGS`."""
    block = bytearray(stream.read1(_BLOCK_SIZE))
    while len(block) < MAX_LINE and not (block[-2:].isascii() or block.endswith(b"\n")):
        if not (more := stream.read(4)):
            break
        block += more
    return bytes(block)


def _detect(block: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # The sample ends with the first non-ASCII line, so that a broken byte further on spoils only
    # its own row. UTF-16 and UTF-32, which hold NULs, cannot be cut at a byte that is a line feed.
    line = None if b"\0" in block else _NON_ASCII_LINE.search(block)
    sample = block[: line.end()] if line else block
    matches = from_bytes(sample, threshold=_MOST_MESS, cp_isolation=_ENCODINGS)
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    if not fitting:
        raise CdecError(f"{name}: its encoding is unclear; save it as UTF-8 or pass --encoding")
    encoding = max(fitting, key=lambda encoding: _PREFERENCE.get(encoding, 0))
    if encoding == "cp1252":
        if _OTHER_SCRIPT.search(sample):
            cure = "save it as UTF-8 or name its encoding with --encoding"
            raise CdecError(f"{name}: neither UTF-8 nor Windows-1252; {cure}")
        shown = quote(sample.decode(encoding).splitlines()[-1])
        cure = "--encoding names another"
        logger.warning("%s: not UTF-8, so read as Windows-1252, as in %s; %s", name, shown, cure)
    return encoding
