"""A library whose insides cdec uses is allowed only in the versions that have been tried."""

import runpy
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]
# For each, the first release that has not been tried. docs/install.md says how to try one.
UNTRIED = {"torch": "2.15", "transformers": "5.28", "uvicorn": "0.59", "openpyxl": "3.2"}


def by_name(lines):
    found = map(Requirement, lines)
    return {r.name.lower(): r.specifier for r in found if not r.marker or r.marker.evaluate()}


@pytest.fixture
def allowed(monkeypatch):
    given = {}
    setuptools = SimpleNamespace(setup=given.update, find_packages=lambda **_: [])
    monkeypatch.setitem(sys.modules, "setuptools", setuptools)
    runpy.run_path(str(ROOT / "setup.py"))
    return by_name([*given["install_requires"], *given["extras_require"]["dev-slow"]])


@pytest.mark.parametrize("name", UNTRIED)
def test_the_installed_version_is_allowed_and_an_untried_one_is_not(allowed, name):
    assert Version(version(name)) in allowed[name]
    assert UNTRIED[name] not in allowed[name]


def test_each_pinned_version_is_allowed(allowed):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pinned = by_name(line for line in lines if not line.startswith("#"))
    assert UNTRIED.keys() <= pinned.keys()
    for name in pinned.keys() & allowed.keys():
        (pin,) = pinned[name]
        assert pin.version in allowed[name], name
