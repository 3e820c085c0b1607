"""What an untrained writer carries from one window to the next, for a journal to keep."""

from itertools import islice
from typing import Any

from cdec.writers.endpoint import EndpointWriter
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.writer import Writer


class WriterState:
    """The patterns and pronouns that a proposed wording has settled, and an endpoint's usage.

    A pattern is chosen on the first record that needs it. A resumed run that chose it again, on a
    later record, could choose another.
    """

    def __init__(self, wording: Writer, prompted: Writer | None) -> None:
        self._proposing = wording if isinstance(wording, ProposingWriter) else None
        self._endpoint = prompted if isinstance(prompted, EndpointWriter) else None
        self._patterns = self._pronouns = 0  # how many the journal has

    def changes(self) -> dict[str, Any]:
        """Return what has changed since the last window."""
        changes: dict[str, Any] = {}
        if writer := self._proposing:
            changes["patterns"] = [
                (field, shape, writer.wording.fields[field][shape], example)
                for (field, shape), example in islice(writer.examples.items(), self._patterns, None)
            ]
            pronouns = islice(writer.pronouns.items(), self._pronouns, None)
            changes["pronouns"] = [(sorted(fields), pronoun) for fields, pronoun in pronouns]
            self._patterns, self._pronouns = len(writer.examples), len(writer.pronouns)
        if self._endpoint:
            changes["usage"] = dict(self._endpoint.usage)
        return changes

    def apply(self, changes: dict[str, Any]) -> None:
        if writer := self._proposing:
            for field, shape, pattern, example in changes["patterns"]:
                writer.wording.fields.setdefault(field, {})[shape] = pattern
                writer.examples[field, shape] = example
            writer.pronouns.update((frozenset(f), pronoun) for f, pronoun in changes["pronouns"])
            self._patterns, self._pronouns = len(writer.examples), len(writer.pronouns)
        if self._endpoint:
            self._endpoint.usage.clear()
            self._endpoint.usage.update(changes["usage"])
