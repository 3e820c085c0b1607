"""What the linters cannot say about the source's layout."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def private_imports(source):
    imports = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom))
    return [name.name for node in imports for name in node.names if name.name.startswith("_")]


def test_no_module_imports_anothers_private_name():
    assert private_imports("def f():\n    from cdec.files import locked, _draft") == ["_draft"]
    paths = [path for folder in ("cdec", "cli") for path in (ROOT / folder).rglob("*.py")]
    found = {path: private_imports(path.read_text(encoding="utf-8")) for path in paths}
    assert found
    assert {path: names for path, names in found.items() if names} == {}
