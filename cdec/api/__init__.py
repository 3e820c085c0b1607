"""What the commands do, as Python functions: one module for each job.

A module is imported when one of its names is first used, because some need torch, which takes
seconds to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cdec.api.generation import Generator as Generator
    from cdec.api.generation import load as load

_MODULES = {
    "Generator": "generation",
    "load": "generation",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
