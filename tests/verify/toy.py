"""A whole verifier, to show how little one needs."""

import re

from cdec.results import Source
from cdec.verify.verifier import Assessment, Code, Finding, Reason

_MISSING = Reason(Code.NOT_IN_RECORD, "no field holds this number")


class NumberVerifier:
    """Backs each number that is a word of the record, and marks any other."""

    evidence = ("numbers",)

    def verify(self, pairs):
        return [Assessment(list(self._findings(pair))) for pair in pairs]

    def _findings(self, pair):
        sources = {
            word: Source(field=fact.name, index=index, position=fact.position)
            for fact in pair.record.facts
            for index, word in enumerate(fact.value.split())
        }
        for number in re.finditer(r"\d+", pair.document.text):
            if source := sources.get(number[0]):
                yield Finding(*number.span(), 1.0, Reason(Code.VALUE, "same number"), source)
            else:
                yield Finding(*number.span(), 0.0, _MISSING)
