"""The options that choose a writer, and which of them go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from cdec.errors import CdecError
from cdec.records import Record
from cdec.search.settings import Settings
from cdec.writers.demands import NO_DEMANDS, Demands

PROMPT_FLAGS = (
    "pretrained", "examples", "instruction", "endpoint", "endpoint_model", "max_requests",
)  # fmt: skip
_SEARCH_FLAGS = (
    "phrases", "beam", "first_beam", "nbest", "lenpen", "min_len", "max_len_a", "max_len_b",
    "no_repeat_ngram_size", "allow_doubles", "as_of", "user_dir", "generator",
)  # fmt: skip
_CHECK_FLAGS = ("wording", "name_field", "require_fields", "max_words", "ban_words")


@dataclass(frozen=True, kw_only=True)
class WriterOptions:
    """The fields are `cdec-generate`'s flags. They are all that a pickled generator holds."""

    path: Path | None = None
    phrases: Path | None = None
    wording: Path | None = None
    pretrained: str | None = None
    examples: tuple[Record, ...] = ()
    instruction: str = ""
    endpoint: str | None = None
    endpoint_model: str | None = None
    max_requests: int | None = None
    demands: Demands = NO_DEMANDS
    device: str | None = None
    precision: str | None = None

    def check(self, settings: Settings) -> None:
        """Refuse an option or a setting that this writer would ignore."""
        changed = [f.name for f in fields(settings) if getattr(settings, f.name) != f.default]
        demands = {
            "name_field": self.demands.name_field,
            "require_fields": self.demands.required_fields,
            "max_words": self.demands.max_words,
            "ban_words": self.demands.banned_words,
        }
        check_writer_flags(vars(self) | demands | dict.fromkeys(changed, True))


def check_writer_flags(given: Mapping[str, Any]) -> None:
    """Refuse a flag that the chosen writer would ignore. A flag is given if its value is true."""

    def refuse(flags: Sequence[str], why: str) -> None:
        for flag in filter(given.get, flags):
            raise CdecError(f"--{flag.replace('_', '-')} {why}")

    if not given.get("endpoint"):
        refuse(["endpoint_model", "max_requests"], "is for --endpoint; give that too")
    if given.get("path"):
        refuse(PROMPT_FLAGS, "is for writing with no trained model; leave it or --path out")
        if not given.get("faithful"):
            refuse(_CHECK_FLAGS, "acts on a trained model only with --faithful; give that too")
        return
    refuse(_SEARCH_FLAGS, "is for a trained model's search; leave it out, or give --path")
    if given.get("endpoint"):
        refuse(["pretrained"], "names a local model; for an endpoint's, give --endpoint-model")
        refuse(["threshold"], "needs confidences, which an endpoint lacks; leave it out")
    elif not any(map(given.get, PROMPT_FLAGS)):
        refuse(
            ["threshold"], "needs confidences, which a wording lacks; give --path or --pretrained"
        )
