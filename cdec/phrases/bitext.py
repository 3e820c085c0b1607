"""Reading parallel text: two files, one tokenised sentence a line."""

import logging
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.records.input_file import read_lines

logger = logging.getLogger(__name__)


class Bitext(NamedTuple):
    sources: list[list[str]]
    targets: list[list[str]]
    kept: list[bool]  # for each line of the files


def read_bitext(prefix: str, languages: tuple[str, str], longest: int) -> Bitext:
    """Read `prefix.LANG`, skipping pairs with an empty side or one of over `longest` words."""
    paths = [Path(f"{prefix}.{language}") for language in languages]
    for path in paths:
        if not path.exists():
            raise CdecError(f"{path}: does not exist; check the prefix and the language flags")
    sources, targets = ([line.split() for line in read_lines(path)] for path in paths)
    if len(sources) != len(targets):
        raise CdecError(
            f"{paths[0]} has {len(sources)} lines, but {paths[1]} has {len(targets)}; "
            "give each sentence and its translation the same line number"
        )
    sizes = [(len(source), len(target)) for source, target in zip(sources, targets, strict=True)]
    kept = [min(size) > 0 and max(size) <= longest for size in sizes]
    both = f"{paths[0]} and {paths[1]}"
    if not any(kept):
        raise CdecError(
            f"{both}: no pair has from 1 to {longest} words on each side; "
            "write one sentence a line, with spaces between the words"
        )
    if not all(kept):
        empty = sum(min(size) == 0 for size in sizes)
        logger.warning(
            "%s: skipped %d of %d pairs, the first on line %d: %d empty, %d over %d words",
            *(both, kept.count(False), len(kept), kept.index(False) + 1),
            *(empty, kept.count(False) - empty, longest),
        )
    return Bitext(list(compress(sources, kept)), list(compress(targets, kept)), kept)
