"""WikiBio: infoboxes in `.box`, with texts in `.summary`, or in `.sent` and `.nb`."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache
from itertools import islice

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.input_file import InputFile
from cdec.records.limits import BadRow, quote
from cdec.records.locate import companion
from cdec.records.names import field_name
from cdec.records.record import Record
from cdec.records.values import clean, texts


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    with ExitStack() as stack:
        name, sentences = _open_texts(source, builder, stack)
        builder.has_text = True
        count = 0
        for count, line in _without_final_blanks(source.lines(), sentences is None):
            sentence = "" if sentences is None else next(sentences, None)
            if sentence is None:
                if not line.strip():
                    continue
                raise CdecError(
                    f"{source.at(count)}: {name} ends before this record; "
                    "the two files must have the same number of records"
                )
            try:
                references = texts(sentence)
            except BadRow as fault:
                builder.reject(f"{name}, text {count}", fault)
                continue
            try:
                yield builder.from_fields(parse_box(line), references)
            except BadRow as fault:
                builder.reject(source.at(count), fault)
        if sentences is not None and any(map(str.strip, sentences)):
            raise CdecError(
                f"{source.name}: ends after {count} records, but {name} has more; "
                "the two files must have the same number of records"
            )


def parse_box(line: str) -> list[tuple[str, str]]:
    """The fields of a line of tab-separated `field_N:token` items."""
    groups: list[tuple[str, list[str]]] = []
    current = None
    tokens: list[str] = []
    for item in line.rstrip().split("\t"):
        key, colon, token = item.partition(":")
        if token == "<none>":
            continue
        if not colon:
            if not item.strip():
                continue
            raise BadRow(f"{quote(item)} is not of the form field_1:word; correct the line")
        name, is_first = _parse_key(key)
        if is_first or name != current:
            current, tokens = name, []
            groups.append((name, tokens))
        if token:
            tokens.append(token)
    return [(name, value) for name, words in groups if name and (value := clean(" ".join(words)))]


@lru_cache(maxsize=1 << 16)
def _parse_key(key: str) -> tuple[str, bool]:
    """The field's name, and whether this token starts a value."""
    name, underscore, index = key.rpartition("_")
    if underscore and index.isdecimal():
        return field_name(name), index == "1"
    return field_name(key), True


def _without_final_blanks(
    lines: Iterator[tuple[int, str]], drop: bool
) -> Iterator[tuple[int, str]]:
    """With `drop`, omit the blank lines at the end. Any other blank line is an empty infobox."""
    last = 0
    for number, line in lines:
        if not drop or line.strip():
            for blank in range(last + 1, number):
                yield blank, ""
            last = number
            yield number, line


def _open_texts(
    box: InputFile, builder: RecordBuilder, stack: ExitStack
) -> tuple[str, Iterator[str] | None]:
    """Return the name of the file that counts the records, and each record's first sentence."""
    summary, sent, nb = (
        companion(box.path, suffix) if box.path else None for suffix in (".summary", ".sent", ".nb")
    )
    path = summary or sent
    if path is None:
        if builder.roles.need_text and not builder.roles.named_text:
            raise CdecError(
                f"{box.name}: has no texts; put a .summary file, or .sent and .nb, beside it"
            )
        return "", None
    text = stack.enter_context(InputFile(path, builder.options.encoding))
    if summary or nb is None:
        return text.name, (line for _, line in text.lines())
    counts = stack.enter_context(InputFile(nb, builder.options.encoding))
    return counts.name, _first_sentences(text, counts)


def _first_sentences(text: InputFile, counts: InputFile) -> Iterator[str]:
    sentences = text.lines()
    for number, line in counts.lines():
        count = line.strip()
        if not count:
            continue
        if not count.isdecimal() or len(count) > 9:
            raise CdecError(
                f"{counts.at(number)}: {quote(count)} is not a number of sentences; correct it"
            )
        article = list(islice(sentences, int(count)))
        if len(article) < int(count):
            raise CdecError(
                f"{counts.at(number)}: counts more sentences than {text.name} has; "
                "use the two files of one release"
            )
        yield article[0][1] if article else ""
    if any(line.strip() for _, line in sentences):
        raise CdecError(
            f"{counts.name}: counts fewer sentences than {text.name} has; "
            "use the two files of one release"
        )
