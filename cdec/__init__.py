"""Text from records that says only what the record says.

The names here are the whole public Python interface; every submodule is internal.
"""

from typing import TYPE_CHECKING

from cdec.errors import CdecError
from cdec.results import Generation, Parent, Scores, Source, Token

if TYPE_CHECKING:
    from cdec.api.auditor import Auditor, AuditResult, audit
    from cdec.api.generator import Generator, load
    from cdec.api.scoring import score
    from cdec.api.training import train
    from cdec.models.confidence import register_confidence
    from cdec.verify.verdict import AuditedToken, Span

__all__ = [
    "AuditResult",
    "AuditedToken",
    "Auditor",
    "CdecError",
    "Generation",
    "Generator",
    "Parent",
    "Scores",
    "Source",
    "Span",
    "Token",
    "audit",
    "load",
    "register_confidence",
    "score",
    "train",
]
__version__ = "0.3.0"

# These take long to import, so each waits until it is used.
_MODULES = {
    "AuditResult": "api.auditor",
    "AuditedToken": "verify.verdict",
    "Span": "verify.verdict",
    "Auditor": "api.auditor",
    "Generator": "api.generator",
    "audit": "api.auditor",
    "load": "api.generator",
    "register_confidence": "models.confidence",
    "score": "api.scoring",
    "train": "api.training",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module 'cdec' has no attribute {name!r}")
        return getattr(import_module(f"cdec.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
