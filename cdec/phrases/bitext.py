"""Reading tokenised parallel text, from a file for each language or from one for both."""

import logging
import unicodedata
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.records.input_file import read_lines, without_blank_end

logger = logging.getLogger(__name__)


class Bitext(NamedTuple):
    sources: list[list[str]]
    targets: list[list[str]]
    kept: list[bool]  # for each line of the files


def split_line(line: str) -> list[str]:
    """Cut a line at white space. Accents are composed, so that a word has one spelling."""
    return unicodedata.normalize("NFC", line).split()


def read_bitext(prefix: str, languages: tuple[str, str], longest: int) -> Bitext:
    """Read `prefix.LANG`, skipping pairs with an empty side or one of over `longest` words."""
    paths = [Path(f"{prefix}.{language}") for language in languages]
    for path in paths:
        if not path.exists():
            raise CdecError(f"{path}: does not exist; check the prefix and the language flags")
    files = [read_lines(path) for path in paths]
    shorter = min(map(len, files))
    sources, targets = ([*map(split_line, without_blank_end(lines, shorter))] for lines in files)
    if len(sources) != len(targets):
        raise CdecError(
            f"{paths[0]} has {len(sources)} lines, but {paths[1]} has {len(targets)}; "
            "give each sentence and its translation the same line number"
        )
    return _usable(sources, targets, f"{paths[0]} and {paths[1]}", longest)


def read_joined(path: str, longest: int) -> Bitext:
    """Read lines of `source ||| target`, as fast_align does. A tab may part the two instead."""
    sources, targets = [], []
    for number, line in enumerate(read_lines(path), 1):
        if not (sides := _sides(line)):
            raise CdecError(
                f"{path}, line {number}: is not one pair; write source ||| target, "
                "or give the prefix of two files with --source-lang and --target-lang"
            )
        sources.append(sides[0])
        targets.append(sides[1])
    return _usable(sources, targets, path, longest) if sources else Bitext([], [], [])


def _sides(line: str) -> tuple[list[str], list[str]] | None:
    """The words on each side of the line's one separator, or None if it has not exactly one."""
    source, _, target = map(split_line, line.partition("\t"))
    words = source + target
    if (
        source
        and target
        and line.rstrip().count("\t") == 1
        and "|||" not in (source[-1], target[0])
    ):
        return source, target
    if words.count("|||") == 1:
        at = words.index("|||")
        return words[:at], words[at + 1 :]
    return (source, target) if not words or line.count("\t") == 1 else None


def _usable(sources: list[list[str]], targets: list[list[str]], name: str, longest: int) -> Bitext:
    sizes = [(len(source), len(target)) for source, target in zip(sources, targets, strict=True)]
    kept = [min(size) > 0 and max(size) <= longest for size in sizes]
    if not any(kept):
        raise CdecError(
            f"{name}: no pair has from 1 to {longest} words on each side; "
            "write one sentence a line, with spaces between the words"
        )
    if not all(kept):
        empty = sum(min(size) == 0 for size in sizes)
        logger.warning(
            "%s: skipped %d of %d pairs, the first on line %d: %d empty, %d over %d words",
            *(name, kept.count(False), len(kept), kept.index(False) + 1),
            *(empty, kept.count(False) - empty, longest),
        )
    return Bitext(list(compress(sources, kept)), list(compress(targets, kept)), kept)
