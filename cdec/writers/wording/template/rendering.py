"""Compiling a template, and filling it for one record."""

import json
import re
import time
import traceback
from collections.abc import Mapping
from typing import Any, NamedTuple

from jinja2 import TemplateError, TemplateSyntaxError, meta, nodes

from cdec.errors import CdecError
from cdec.records import Record
from cdec.records.limits import quote
from cdec.writers.wording.template import blocks, marks, sandbox
from cdec.writers.wording.template.finishing import Sentence, finish
from cdec.writers.wording.template.rewriting import Rewriting, is_html

_FAILURES = (TemplateError, ArithmeticError, LookupError, AttributeError, TypeError, ValueError)


class BadTemplate(CdecError):
    """A template cannot be compiled, or fails on a row."""


class Draft(NamedTuple):
    """A filled template."""

    sentences: list[Sentence]
    empty: list[str]  # the cells that were printed with no guard; their sentences are left out
    is_html: bool = False

    @property
    def text(self) -> str:
        return "".join([piece.text for sentence in self.sentences for piece in sentence])

    @property
    def fields(self) -> dict[str, None]:
        """The fields whose values are printed, in order."""
        return {f.name: None for own in self.sentences for piece in own for f in piece.facts}


class Template:
    """If its own words hold a tag, it is HTML, and every value is escaped."""

    def __init__(self, source: str, lang: str = "en", name: str = "the template") -> None:
        self.source, self._name = source, name
        rewriting = Rewriting()
        try:
            tree = sandbox.environment(lang, False).parse(source)
            self.is_html = is_html(tree)
            environment = sandbox.environment(lang, self.is_html)
            tree = rewriting.visit(tree).set_environment(environment)
            variables = sorted(meta.find_undeclared_variables(tree))
            self._template = environment.from_string(tree)
        except TemplateSyntaxError as error:
            raise self._failure(error.lineno, error.message or "") from None
        except (RecursionError, SyntaxError, ValueError):
            raise self._failure(1, "it is nested too deeply, or has a huge number") from None
        # The column that each variable names.
        self.names = {name: rewriting.cells.get(name, name) for name in variables}
        self.tested = {
            self.names[name.name]
            for branch in tree.find_all((nodes.If, nodes.CondExpr))
            for name in (branch.test, *branch.test.find_all(nodes.Name))
            if isinstance(name, nodes.Name) and name.name in self.names
        }

    def fill(self, record: Record, variables: Mapping[str, Any]) -> Draft:
        blocks.progress.set(blocks.Progress(record.fields))
        limit = sandbox.deadline.set(time.thread_time() + sandbox.MOST_SECONDS)
        try:
            output = self._template.render(variables)
        except (*_FAILURES, RecursionError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno or 1 for frame in frames if frame.filename == "<template>"]
            cause = "it calls itself without end" if isinstance(error, RecursionError) else error
            raise self._failure([1, *lines][-1], f"at id {quote(record.id)}, {cause}") from None
        finally:
            sandbox.deadline.reset(limit)
        return Draft(
            *finish(output, {str(fact.position): fact for fact in record.facts}), self.is_html
        )

    def _failure(self, line: int, cause: str) -> BadTemplate:
        cause = " ".join(marks.unmarked(cause).split()).rstrip(".")
        return BadTemplate(f"{self._name}, line {line}: {cause}; correct it")


def literal(text: str) -> str:
    """Return the source that prints a plain text as it is."""
    return re.sub(r"\{(?=[{%#]|$)|<(?=[/A-Za-z])", r'{{ "\g<0>" }}', text)


def quoted(text: str) -> str:
    """Return the expression for a plain text."""
    return json.dumps(text, ensure_ascii=False)
