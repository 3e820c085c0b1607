"""Text from records that says only what the record says.

The names here are the whole public Python interface; every submodule is internal.
"""

from typing import TYPE_CHECKING

from cdec.errors import CdecError
from cdec.results import Generation, Source, Token

if TYPE_CHECKING:
    from cdec.api import Generator, load

__all__ = ["CdecError", "Generation", "Generator", "Source", "Token", "load"]
__version__ = "0.3.0"


def __getattr__(name: str) -> object:
    if name in ("Generator", "load"):  # these need torch, which takes seconds to import
        from importlib import import_module

        return getattr(import_module("cdec.api"), name)
    raise AttributeError(f"module 'cdec' has no attribute {name!r}")
