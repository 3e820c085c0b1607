"""WebNLG XML: each `entry` is a set of triples with its `lex` texts."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.input_file import InputFile
from cdec.records.limits import MAX_DEPTH, TOO_DEEP, BadRow
from cdec.records.record import Record
from cdec.records.triples import parse_triple
from cdec.records.values import texts


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    roles = builder.roles
    for line, entry in _entries(source):
        try:
            items = entry.findall(".//mtriple") or entry.findall("originaltripleset[1]/otriple")
            triples = [t for item in items if (t := parse_triple(_text(item)))]
            # Later releases put the text in a child, and some add translations.
            english = [lex for lex in entry.iter("lex") if lex.get("lang") == "en"]
            references = texts(
                [lex.findtext("text") or lex.text or "" for lex in english or entry.iter("lex")]
            )
            builder.has_text |= entry.find("lex") is not None
            roles.seen.update(dict.fromkeys(entry.attrib))
            # `eid` starts again in each file, so it is the id only on request.
            id = entry.get(roles.named_id or "")
            yield builder.from_fields((), references, triples=triples, id=id)
        except BadRow as fault:
            builder.reject(source.at(line), fault)


def _text(element: Element) -> str:
    return "".join(element.itertext())


class _EntryCollector:
    """A parser target that builds each entry alone and keeps nothing else."""

    def __init__(self) -> None:
        self.line = 0
        self.done: list[tuple[int, Element]] = []
        self.is_webnlg = False
        self._depth = 0
        self._open: tuple[int, int, TreeBuilder] | None = None  # its line, depth and builder

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition("}")[2]
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise BadRow(TOO_DEEP)
        self.is_webnlg |= tag in ("benchmark", "modifiedtripleset", "originaltripleset")
        if tag == "entry" and self._open is None:
            self._open = self.line, self._depth, TreeBuilder()
        if self._open:
            self._open[2].start(tag, attributes)

    def data(self, text: str) -> None:
        if self._open:
            self._open[2].data(text)

    def end(self, tag: str) -> None:
        if self._open:
            line, depth, builder = self._open
            element = builder.end(tag.rpartition("}")[2])
            if depth == self._depth:
                self._open = None
                if self.is_webnlg:
                    self.done.append((line, element))
        self._depth -= 1


def _entries(source: InputFile) -> Iterator[tuple[int, Element]]:
    collector = _EntryCollector()
    parser = DefusedXMLParser(target=collector)
    blank_lines = 0  # XML allows nothing before its declaration, but editors leave blanks there
    try:
        for collector.line, piece in enumerate(source.pieces(), 1):
            if collector.line == blank_lines + 1:
                piece = piece.lstrip()
                blank_lines += not piece
            parser.feed(piece)
            yield from collector.done
            collector.done.clear()
        parser.close()
        yield from collector.done
    except ParseError as error:
        raise CdecError(
            f"{source.at(error.position[0] + blank_lines)}: not valid XML "
            f"({ErrorString(error.code)}); correct it, or copy the file again if it was cut short"
        ) from None
    except DefusedXmlException:
        raise CdecError(
            f"{source.at(collector.line)}: declares XML entities, which are not expanded; "
            "write their text in place"
        ) from None
    except BadRow as fault:
        raise CdecError(f"{source.at(collector.line)}: {fault}") from None
    if not collector.is_webnlg:
        raise CdecError(
            f"{source.name}: is XML but not WebNLG; export the records as CSV or JSON Lines"
        )
