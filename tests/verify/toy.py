"""A whole verifier, to show how little one needs."""

import re

from cdec.verify.verifier import Assessment, Code, Finding, Reason

_MISSING = Reason(Code.NOT_IN_RECORD, "no field holds this number")


class NumberVerifier:
    """Marks each number that no value of the record holds."""

    evidence = ("numbers",)

    def verify(self, pairs):
        return [Assessment(list(self._findings(pair))) for pair in pairs]

    def _findings(self, pair):
        known = re.findall(r"\d+", " ".join(fact.value for fact in pair.record.facts))
        for number in re.finditer(r"\d+", pair.document.text):
            if number[0] not in known:
                yield Finding(number.start(), number.end(), 0.0, _MISSING)
