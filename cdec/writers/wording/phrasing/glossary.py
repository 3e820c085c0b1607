"""Reading the glossary, which words many headings a line. The corpus's README has its format."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from cdec.text.inflection import lemmas
from cdec.writers.wording.phrasing import table as keys
from cdec.writers.wording.phrasing.table import Phrase, PhraseTable, Theme, key

_VOUCHED = 3  # the tables of the corpus that a line counts as


def read_blocks(folder: Path) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Yield the cells of each block's first line, and those of its other lines."""
    for path in sorted(folder.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            lines = block.strip().removeprefix("# ").splitlines()
            first, *others = ([cell.strip() for cell in line.split("|")] for line in lines)
            yield first, others


def written_phrase(written: str, opening: str = "") -> Phrase:
    """Read a sentence and its opening, as the corpus and the glossary spell them."""
    slot = re.compile(r"\{(lower|place|who)?\}")
    values = "".join(slot.findall(written)[:1])
    written, opening = (
        re.sub(r"\ban (?=\{)", "a ", slot.sub(keys.VALUE, text)) for text in (written, opening)
    )
    sentence, _, denial = written.partition(" / ")
    ends = opening == "ENDED"
    return Phrase(sentence, 0, 0, values, "" if ends else opening, denial, ends)


def add_words(table: PhraseTable, folder: Path) -> None:
    """Add what decides how a heading is read."""
    for (title, *_), lines in read_blocks(folder):
        for headings, meant, *_ in lines if title in ("spellings", "units", "codes") else ():
            is_codes = title == "codes"
            entry = dict(pair.split("=") for pair in meant.split(", ")) if is_codes else meant
            getattr(table, title).update(dict.fromkeys(headings.split(", "), entry))
        for line in lines if title in ("spellings", *keys.WIDE_CLASSES) else ():
            words = re.findall(r"\b[a-z]{3,}", line[title == "spellings"].lower())
            table.words.update(word for word in words if not lemmas(word))


def add_phrases(table: PhraseTable, folder: Path) -> None:
    """Add the phrases, the roles and the themes, in place of what the corpus taught."""
    ranks = count(1)
    for (of, *about), lines in read_blocks(folder):
        if about:
            table.themes[of] = Theme(about[0], about[1], row="".join(about[2:]))
        for line in lines if about or of in keys.WIDE_CLASSES else ():
            _add_line(table, of, line, ranks)


def _add_line(table: PhraseTable, of: str, line: list[str], ranks: Iterator[int]) -> None:
    (headings, kinds, *cells), theme, first = line, table.themes.get(of), next(ranks)
    for marked in re.sub(r"\+([^,]+)", r"\1, * \1", headings).split(", "):
        heading, rank = marked.removeprefix("!"), next(ranks)
        is_pattern = re.search("[<*]", heading)
        meaning = heading if is_pattern else table.read(heading).meaning
        meaning = meaning if "<" in meaning else meaning.lower()
        if theme and kinds == "NEVER":
            theme.against.add(meaning)
            continue
        if theme:  # headings that share a sentence or a role are one sign
            sign = rank if kinds == "-" or "@" in "".join(cells) else first
            theme.signs[meaning] = theme.signs.get(meaning) or sign * (marked != heading)
        if not cells and not (theme and kinds == "-"):
            table.roles[key(meaning, of) if theme else meaning] = kinds.strip("-"), 1.0
        texts = [keys.filled(cell, heading.replace("*", keys.REST), "@") for cell in cells]
        for kind in kinds.split(", ") if cells else ():
            for narrower in keys.WIDE_CLASSES.get(of, ()):
                table.phrases.pop(key(meaning, kind, narrower), None)
            phrase = replace(written_phrase(*texts), count=_VOUCHED, rank=rank)
            table.phrases[key(meaning, kind, of)] = phrase
