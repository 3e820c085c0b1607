"""Telling a text's words from its HTML, Markdown and emoji."""

import html
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex
from lxml.html.defs import tags as _ELEMENTS

# Any other element ends a line.
_INLINE = frozenset([
    "a", "abbr", "b", "big", "cite", "code", "em", "font", "i", "mark", "q", "s", "small", "span",
    "strong", "sub", "sup", "u",
])  # fmt: skip
_MARKUP = regex.compile(
    r"""(?P<entity>&(?:\#\d{1,7}|\#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});)
      | (?P<line>\\[nr]
          | <!--.{0,5000}?--> | <(?P<unseen>script|style)\b.{0,20000}?</(?P=unseen)>
          | ^[ \t]{0,16}(?:[-|:=*_ ]{3,200}$ | (?:\#{1,6}|[-*+•>]|\d\d?[.)](?=[ ][*\p{Lu}]))[ \t]))
      | </?(?P<element>(?i:\L<elements>))(?:\s[^<>]{0,2000})?/?>
      | (?P<space>\\t | (?<=^\|[^\n]{0,500})\| | ^\| | (?P<symbol>
          [\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f]\u200d?))
      | (?<![\w*])\*{1,3}(?=[^\s*][^*\n]{0,300}\*)
      | (?<=(?<![\w*])\*{1,3}[^\s*][^*\n]{0,300})\*{1,3}
      | \b_{1,2}(?=[^\s_][^_\n]{0,300}_\b) | (?<=\b_{1,2}[^\s_][^_\n]{0,300})_{1,2}\b
      | (?<!`)`(?=[^\s`][^`\n]{0,300}`) | (?<=(?<!`)`[^\s`][^`\n]{0,300})`
      # A citation mark, which stands where a clause ends.
      | (?<=[\w%.,;!?)\]”"²°])[ ]?(?:\[\^?\d\d?(?:[,–-][ ]?\d\d?){0,8}\]|【\d[^】\s]{0,40}】)
          (?=[ ]?(?:[.,;:!?\[【]|$|\p{Lu}|and\b|but\b))
      | !?\[(?=[^\[\]\n]{0,300}\]\([^\s()]*[./][^\s()]*\)) | \]\([^\s()]*[./][^\s()]*\)""",
    regex.VERBOSE | regex.MULTILINE | regex.DOTALL,
    elements=sorted(_ELEMENTS | _INLINE),
)
_MAY_HAVE_MARKUP = regex.compile(r"[&\\<*_`\[|\n\u00a9-\U0010ffff]|^\W|^\d\d?[.)]")
_MAY_BE_LAID_OUT = regex.compile(r"</?[A-Za-z!][^<>]*>|&#?\w+;|\n|\\[nr]")
_EMPTY_ELEMENT = regex.compile(r"<(\w+)(?:\s[^<>]*)?>\s*</\1>|(?<!\S)(\*{1,3}|_{1,2}|`)\2(?!\w)")


class Visible(NamedTuple):
    """What a reader sees. Character i of `text` is written from `starts[i]` to `ends[i]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def visible(written: str) -> Visible:
    """Remove the markup, decode the entities, compose accents, and make each break a blank line."""
    if not _MAY_HAVE_MARKUP.search(written):
        return Visible(written, range(len(written)), range(1, len(written) + 1))
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for match in (*_MARKUP.finditer(written), None):
        start, end = match.span() if match else (len(written), len(written))
        shown = _shown(match) if match else ""
        parts += written[done:start], shown
        starts += [*range(done, start), *[start] * len(shown)]
        ends += [*range(done + 1, start + 1), *[end] * len(shown)]
        done = end
    return _composed(Visible("".join(parts), starts, ends))


def _composed(seen: Visible) -> Visible:
    """Join each letter to its accents, as in a record's values. A tokeniser would part them."""
    if unicodedata.is_normalized("NFC", seen.text):
        return seen
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for letter in regex.finditer(r"\X", seen.text):
        start, end = letter.span()
        shown = min(letter[0], unicodedata.normalize("NFC", letter[0]), key=len)
        rest = end - len(shown) + 1  # the first character stands for all that were joined
        parts.append(shown)
        starts += seen.starts[start], *seen.starts[rest:end]
        ends += seen.ends[rest - 1 : end]
    return Visible("".join(parts), starts, ends)


def without_markup(written: str) -> str:
    """Like `visible` for a text with HTML or line breaks, but symbols such as ™ stay.

    In any other text, an asterisk or a bar is taken to be meant, and nothing changes.
    """
    if not _MAY_BE_LAID_OUT.search(written):
        return written

    def shown(match: regex.Match[str]) -> str:
        if match[0] == "\\n" or (match["element"] or "").lower() == "br":
            return "\n"
        return match[0] if match["symbol"] else _shown(match)

    return str(_MARKUP.sub(shown, written))


def shown_value(value: str) -> str:
    """Return a value without its HTML, which a model must not copy."""
    has_html = "<" in value or "&" in value
    return (has_html and without_markup(value).strip()) or value


def cut(written: str, start: int, end: int) -> str:
    """Remove a range of characters but keep its tags, so that the markup stays balanced."""
    inside = (m for m in _MARKUP.finditer(written) if start <= m.start() < end)
    tags = "".join(match[0] for match in inside if not match["entity"])
    before, after = written[:start] + tags, written[end:]
    # An element that has lost all its words goes too.
    while empty := next(
        (m for m in _EMPTY_ELEMENT.finditer(before + after) if m.start() <= len(before) <= m.end()),
        None,
    ):
        before, after = (before + after)[: empty.start()], (before + after)[empty.end() :]
        if after[:1] in " .,;":
            before = before.rstrip(" ")
    return before + after


def _shown(match: regex.Match[str]) -> str:
    if match["entity"]:
        return html.unescape(match[0])
    if match["line"] or (match["element"] and match["element"].lower() not in _INLINE):
        return "\n\n"
    return " " if match["space"] else ""
