"""Totals over many audited texts: how far texts and records diverge, overall and by field."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from cdec.records import Record
from cdec.records.record import SUBJECT
from cdec.scratch import Spool, commonest
from cdec.text.words import fold
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Code

_COMMONEST = 20


@dataclass(slots=True)
class _Field:
    texts: int = 0
    stated: int = 0
    contradicted: int = 0
    words: int = 0
    unsupported: int = 0


class Divergence:
    """Shares are on 0-100, as in `cdec-score`. An unverified word is not counted as unsupported."""

    def __init__(self) -> None:
        self.texts = self.divergent = self.unverified = 0
        self._words = self._unsupported = self._covered = self._flawed = 0
        self._faithfulness = 0.0
        self._fields: defaultdict[str, _Field] = defaultdict(_Field)
        self._phrases: Spool[str] = Spool()  # few repeat, so counts would grow with the input

    def add(self, record: Record, verdict: Verdict) -> None:
        words = [word for word in verdict.tokens if not word.punctuation]
        unsupported = [word for word in words if word.is_error]
        self.texts += 1
        self.divergent += bool(unsupported)
        self.unverified += bool(verdict.unsupported_spans) and not unsupported
        self._words += len(words)
        self._unsupported += len(unsupported)
        self._covered += len(verdict.fields_covered)
        self._flawed += verdict.ill_formed is not None
        self._faithfulness += verdict.faithfulness
        self._phrases.extend({fold(span.text) for span in verdict.errors})
        contradicted = {
            word.source.field
            for word in unsupported
            if word.source and word.code in (Code.CONTRADICTED, Code.WRONG_ROLE)
        }
        for name in {name for name, _ in record.fields if name != SUBJECT or not record.triples}:
            field = self._fields[name]
            field.texts += 1
            field.stated += name in verdict.fields_covered
            field.contradicted += name in contradicted
            field.words += len(words)
            field.unsupported += len(unsupported)

    def totals(self) -> dict[str, float | None]:
        texts = max(self.texts, 1)
        return {
            "faithfulness": round(self._faithfulness / texts, 4),
            "divergent": _share(self.divergent, texts),
            "unsupported_words": _share(self._unsupported, self._words),
            "fields_covered": round(self._covered / texts, 2),
            "ill_formed": _share(self._flawed, texts),
        }

    def report(self) -> dict[str, Any]:
        fields = sorted(self._fields.items(), key=lambda item: (-item[1].texts, item[0]))
        phrases = commonest(self._phrases, _COMMONEST)
        return {
            "texts": self.texts,
            **self.totals(),
            "unverified": _share(self.unverified, self.texts),
            "fields": [
                {
                    "field": name,
                    "texts": field.texts,
                    "stated": _share(field.stated, field.texts),
                    "contradicted": _share(field.contradicted, field.texts),
                    "unsupported_words": _share(field.unsupported, field.words),
                }
                for name, field in fields
            ],
            "commonest_unsupported": [{"text": t, "texts": n} for t, n in phrases],
        }


def _share(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 2)
