"""Rewriting a parsed template, so that all of it meets the sandbox's limits."""

import re
from typing import NoReturn

from jinja2 import TemplateSyntaxError, nodes
from jinja2.visitor import NodeTransformer

from cdec.writers.wording.template import marks
from cdec.writers.wording.template.finishing import TAG
from cdec.writers.wording.template.variables import CELLS

_FUNCTIONS = ("range", "namespace", "choose")


class Rewriting(NodeTransformer):
    """Sends loops, `~` and new lists through filters, and collects the template's `cells`."""

    def __init__(self) -> None:
        self.cells: dict[str, str] = {}  # the heading that each made-up variable stands for

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = _filtered(node.iter, "_steps")
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return _filtered(nodes.List(node.nodes, lineno=node.lineno), "concat")

    def visit_List(self, node: nodes.Expr) -> nodes.Node:
        self.generic_visit(node)
        return node if getattr(node, "ctx", "load") != "load" else _filtered(node, "_sized")

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Node:
        holder, key = node.node, node.arg
        if isinstance(holder, nodes.Name) and holder.name == CELLS and isinstance(key, nodes.Const):
            return self._cell(str(key.value), node.lineno)
        return self.generic_visit(node)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        function = node.node
        if not (isinstance(function, nodes.Name) and function.name in _FUNCTIONS):
            return self.generic_visit(node)
        node.node = nodes.Const(None)
        self.generic_visit(node)
        node.node = function
        return node

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        """Where it is not called, `range` is a column."""
        is_column = node.name in _FUNCTIONS and node.ctx == "load"
        return self._cell(node.name, node.lineno) if is_column else node

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        """The template's own tags are meant, as in `join("<br>")`."""
        if isinstance(node.value, float) and abs(node.value) == float("inf"):
            raise TemplateSyntaxError("a number is too large", node.lineno)
        return nodes.MarkSafe(node, lineno=node.lineno) if has_tag(node) else node

    def visit_TemplateData(self, node: nodes.TemplateData) -> nodes.Node:
        node.data = re.sub(r"(?<=\n)[ \t]*(?=\n)", marks.PARAGRAPH, node.data)
        return node

    def visit_FilterBlock(self, node: nodes.FilterBlock) -> nodes.Node:
        """A `sentence` counts as said once it is made, so no block around it may take it back."""
        inner = (
            block for block in node.find_all(nodes.FilterBlock) if block.filter.name == "_sentence"
        )
        if node.filter.name.startswith("_") and (block := next(inner, None)):
            raise TemplateSyntaxError("a sentence block must be the outermost", block.lineno)
        return self.generic_visit(node)

    def visit_Include(self, node: nodes.Node) -> NoReturn:
        raise TemplateSyntaxError("it may neither read a file nor change escaping", node.lineno)

    visit_Tuple = visit_Dict = visit_List
    visit_Import = visit_FromImport = visit_Extends = visit_Include
    visit_ScopedEvalContextModifier = visit_Include

    def _cell(self, heading: str, line: int) -> nodes.Name:
        name = f"{CELLS}_{len(self.cells)}_"
        self.cells[name] = heading
        return nodes.Name(name, "load", lineno=line)


def has_tag(node: nodes.Node) -> bool:
    text = getattr(node, "value", None)
    return isinstance(text, str) and TAG.search(text) is not None


def is_html(tree: nodes.Template) -> bool:
    """Whether a template's own words hold a tag, which a value may interrupt."""
    own = "".join(data.data for data in tree.find_all(nodes.TemplateData))
    return TAG.search(own) is not None or any(map(has_tag, tree.find_all(nodes.Const)))


def _filtered(node: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)
