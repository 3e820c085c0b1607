"""Jinja's sandbox, with a limit on a template's time and on the size of what it makes."""

import html
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from functools import lru_cache, partial, wraps
from types import GeneratorType
from typing import Any, NoReturn

from jinja2 import TemplateRuntimeError
from jinja2.filters import FILTERS
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, safe_range
from jinja2.utils import Namespace
from markupsafe import Markup

from cdec.writers.wording.template import blocks, filters, marks
from cdec.writers.wording.template.arithmetic import OPERATORS, calculate
from cdec.writers.wording.template.values import Empty, Entry, Items, Value

MOST_SECONDS, MOST_CHARACTERS = 2, 200_000  # for one row
deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))  # in CPU time

# The others can make a huge text in one step, or would let a cell's markup through.
_OF_JINJA = """default d first last map select reject selectattr rejectattr unique
    items escape e urlencode wordcount""".split()  # noqa: SIM905
_FOR_EMPTY_CELLS = ("default", "d", "length", "count", "then", "_steps")
_METHODS = frozenset(
    """lower upper title capitalize strip lstrip rstrip split rsplit partition rpartition find
    startswith endswith removeprefix removesuffix isdigit replace get items keys values index
    count""".split()  # noqa: SIM905
)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(OPERATORS)
    intercepted_unops = frozenset("-")

    def __init__(self, lang: str, is_html: bool) -> None:
        super().__init__(
            extensions=[blocks.Blocks],
            undefined=Empty,
            autoescape=is_html,
            optimized=False,
            finalize=partial(filters.printable, lang),
        )
        own = filters.Filters(lang, is_html)
        self._concat = own.concat
        made = {name: getattr(own, name) for name in vars(filters.Filters) if name[0] != "_"}
        made |= {name: FILTERS[name] for name in _OF_JINJA}
        made |= {name: _by_value(FILTERS[name]) for name in ("min", "max", "sort")}
        made |= {"int": filters.as_integer, "float": filters.as_float}
        made |= {"replace": _replace, "format": _format, "truncate": _truncate}
        made |= {"random": lambda items: blocks.choose(*items), "_steps": _steps, "_sized": _sized}
        made |= {"_optional": blocks.optional, "_sentence": blocks.sentence}
        made |= {"_choose": blocks.chosen, "_series": partial(blocks.in_series, lang=lang)}
        self.filters = {name: _limited(name, function, lang) for name, function in made.items()}
        self.tests.update(filters.TESTS)
        self.globals = {"range": safe_range, "namespace": Namespace, "choose": blocks.choose}

    @staticmethod
    def concat(parts: Iterable[str]) -> str:
        kept, size = [], 0
        for part in parts:
            kept.append(part)
            if (size := size + len(part)) > MOST_CHARACTERS:
                _require_size(size)
        return "".join(kept)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Entry):
            found = obj.find(attribute)
            if not (isinstance(found, Empty) and attribute in ("items", "keys", "values")):
                return found
        if isinstance(obj, str) and marks.HOLE in obj[:]:
            return Empty(name=marks.HOLES.findall(obj[:])[0])
        if isinstance(obj, str) and attribute == "replace":
            return partial(_replace, obj)
        return super().getattr(marks.unmarked(obj) if isinstance(obj, str) else obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Entry) or (isinstance(obj, str) and isinstance(argument, str)):
            return self.getattr(obj, argument)
        if isinstance(obj, dict) and isinstance(argument, Value):  # which equals its code too
            missing = Empty(name=argument.style.name)
            return next((value for key, value in obj.items() if argument == key), missing)
        return super().getitem(obj, argument)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        is_data = isinstance(obj, str | int | float | list | tuple | Mapping | range)
        return (attr in _METHODS or not is_data) and super().is_safe_attribute(obj, attr, value)

    def unsafe_undefined(self, obj: Any, attribute: str) -> NoReturn:
        raise TemplateRuntimeError(f"{attribute!r} is not allowed in a template")

    def wrap_str_format(self, value: Any) -> None:
        """`str.format` is not allowed, so it needs no guard of its own."""

    def call(self, context: Context, function: Any, /, *args: Any, **options: Any) -> Any:
        _require_time()
        holder = getattr(function, "__self__", None)
        if isinstance(holder, dict) and function.__name__ == "get":
            found = self.getitem(holder, args[0])
            return args[1] if isinstance(found, Empty) and args[1:] else found
        return super().call(context, function, *args, **options)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return self.call_binop(context, "-", 0, arg)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        _require_time()
        sides = (left, right)
        if operator == "%" and isinstance(left, str) and not isinstance(left, Value):
            return _format(left, *(right if isinstance(right, tuple) else [right]))
        if (
            operator == "+"
            and all(isinstance(s, str | Empty) for s in sides)
            and not (all(isinstance(s, Value) for s in sides) and any(map(_has_number, sides)))
        ):
            return _sized(self._concat(sides))
        if operator == "*" and type(left) in (str, list) and _has_number(right):
            right = int(right)  # stars, as in "*" * rating
        elif any(isinstance(side, Value | Empty) for side in sides):
            return calculate(operator, left, right)
        if operator == "*":
            _require_size(_size(left) * _size(right) if _has_length((left, right)) else 0)
        if operator == "**" and abs(right) > 64:
            raise TemplateRuntimeError("a power is too large")
        return _sized(super().call_binop(context, operator, left, right))


environment = lru_cache(maxsize=16)(Sandbox)


def _limited(name: str, function: Callable[..., Any], lang: str) -> Callable[..., Any]:
    """Put a filter under the limits, and have it leave an empty cell empty."""
    at = int(hasattr(function, "jinja_pass_arg"))  # Jinja's own may take its context first

    @wraps(function)
    def limited(*args: Any, **options: Any) -> Any:
        _require_time()
        if isinstance(value := args[at], Empty) and name not in _FOR_EMPTY_CELLS:
            return value
        if isinstance(value, blocks.Mention):
            args = (*args[:at], value.now(), *args[at + 1 :])
        if name in ("join", "series"):  # which repeat one argument for each item of another
            _require_size(len(value) * max(map(_size, [*args[1:], *options.values()]), default=0))
        result = function(*args, **options)
        is_lazy = name != "_steps" and isinstance(result, GeneratorType)
        return _sized(Items(list(result), lang) if is_lazy else result)

    return limited


def _by_value(function: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja compares strings in lower case, which would order 100 before 20."""
    return wraps(function)(partial(function, case_sensitive=True))


def _replace(value: Any, old: str, new: str) -> Any:
    if holes := marks.HOLES.findall(str(value)):
        return Empty(name=holes[0])
    text = marks.unmarked(value)
    text = html.unescape(text) if isinstance(value, Markup) else text  # it is escaped anew
    _require_size((text.count(old) + 1) * len(new))
    result = text.replace(old, new)
    # If only the marks between its words have changed, it is the same value.
    if isinstance(value, Value) and re.findall(r"[^\W_]+", text) == re.findall(r"[^\W_]+", result):
        return value.written(result) if text == result or not re.search(r"\d", text) else result
    return result


def _format(pattern: str, *values: Any) -> Any:
    if empty := [value for value in values if isinstance(value, Empty)]:
        return empty[0]
    if re.search(r"%[^a-z%]*(?:\d{3}|\*)", pattern):
        raise TemplateRuntimeError("a format is too wide")
    text = pattern % values
    is_plain_number = re.fullmatch(r"%(?:\.\d+f|d)", pattern) and isinstance(values[0], Value)
    return values[0].written(text) if is_plain_number else text


def _truncate(value: Any, length: int = 255) -> Any:
    text = marks.unmarked(value)
    return value if len(text) <= length else text[:length].rpartition(" ")[0] + "…"


def _steps(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _require_time()
        yield item


def _has_number(value: Any) -> bool:
    return isinstance(value, Value) and value.reading.number is not None


def _has_length(values: Iterable[Any]) -> bool:
    return any(isinstance(value, str | list | tuple) for value in values)


def _size(value: Any) -> int:
    """Return the characters of a text, those of a list's items, or else how often it repeats."""
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return 1 + sum(
            _size(item) if isinstance(item, str | list | tuple | dict) else 1 for item in items
        )
    return len(value) if isinstance(value, str | range) else value if isinstance(value, int) else 1


def _sized(value: Any) -> Any:
    is_text = isinstance(value, str)
    _require_size(
        len(value) if is_text else value.bit_length() if isinstance(value, int) else _size(value)
    )
    return value


def _require_size(size: int) -> None:
    if size > MOST_CHARACTERS:
        raise TemplateRuntimeError(f"it makes over {MOST_CHARACTERS:,} characters for one row")


def _require_time() -> None:
    if time.thread_time() > deadline.get():
        raise TemplateRuntimeError(f"it takes over {MOST_SECONDS} seconds for one row")
