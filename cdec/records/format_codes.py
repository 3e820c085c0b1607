"""Parse a workbook's format code, such as `0.0" kg";[Red]-0.0" kg"`, into its sections."""

import operator
import re
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]'
    r"|\[(?P<test>[<>=]|<=|>=|<>)(?P<bound>-?\d+\.?\d*)\]"
    r"|(?P<code>general|am/pm|a/p|\[(?:h+|m+|s+)\]|(?<=s)\.0+|(?<=[0#.])e[+-]0+)"
    r"|\[[^\]]*\]|[_*]."  # a colour, or padding
    r"|(?P<bare>y+|m+|d+|h+|s+|.)",
    re.IGNORECASE | re.DOTALL,
)
_TESTS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "<>": "ne"}
PLACES = ("0", "#", "?")  # each stands for a digit


class FormatToken(NamedTuple):
    text: str
    code: str = ""  # the text in lower case, unless it is quoted and so can only be shown


class Section(NamedTuple):
    tokens: list[FormatToken]
    condition: tuple[str, float] | None = None  # as in [<=9999999]

    @property
    def codes(self) -> list[str]:
        return [token.code for token in self.tokens]

    @property
    def is_numeric(self) -> bool:
        return any(code in (*PLACES, "general") for code in self.codes)

    @property
    def letters(self) -> str:
        shown = "".join(token.text for token in self.tokens if not token.code)
        return "".join(filter(str.isalpha, shown))

    def admits(self, value: float) -> bool:
        return not self.condition or getattr(operator, self.condition[0])(value, self.condition[1])


@lru_cache(maxsize=256)
def sections(code: str) -> list[Section]:
    """Return the sections: by default for positive numbers, negative ones, zero and text."""
    found = [Section([])]
    # openpyxl's copies of two built-in formats lack their semicolons and their colon.
    code = code.replace("_)_(", "_);_(").replace("mmss.0", "mm:ss.0")
    for match in _TOKEN.finditer(code[:255]):
        if match["bare"] == ";":
            found.append(Section([]))
        elif match["test"]:
            found[-1] = Section(found[-1].tokens, (_TESTS[match["test"]], float(match["bound"])))
        elif text := match["code"] or match["bare"]:
            found[-1].tokens.append(FormatToken(text, text.lower()))
        elif text := match["quoted"] or match["escaped"] or match["currency"]:
            found[-1].tokens.append(FormatToken(text))
    return found
