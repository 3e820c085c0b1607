import math

import pytest

from cdec.pipeline.auditing import Audit
from cdec.verify.auditing import audit_all
from cdec.verify.verifier import Assessment, Code, Finding, Flaw, Reason

from .marks import ADA, audit, record
from .toy import NumberVerifier


class Fixed:
    """Gives every text one assessment, and notes the batches that it was given."""

    evidence = ("fixed",)

    def __init__(self, *findings, **rest):
        self.assessment, self.batches = Assessment(findings, **rest), []

    def verify(self, pairs):
        self.batches.append(pairs)
        return [self.assessment] * len(pairs)


def finding(start, end, support, code=Code.CONTRADICTED):
    return Finding(start, end, support, Reason(code, "any message"))


def test_a_toy_verifier_runs_a_whole_audit():
    texts = ["Ada, a sculptor, was born in 1815.", "Ada was born in 1816."]
    run = Audit(NumberVerifier(), [(record({"name": "Ada", "born": 1815}), texts)], fail_under=0.9)
    ((_, (true, false)),) = run.rows()
    assert (true.faithfulness, true.unsupported_spans) == (1, ())
    assert [(span.text, span.code) for span in false.unsupported_spans] == [
        ("1816", "not_in_record")
    ]
    assert list(run.failing) == [false]
    assert (run.summary()["divergent"], run.summary()["evidence"]) == (50, ["numbers"])


def test_a_span_takes_every_word_that_it_touches_and_the_weakest_reason():
    verifier = Fixed(finding(5, 8, 0.4, Code.NOT_IN_RECORD), finding(9, 10, 0.2), penalty=0.3)
    verdict = audit(ADA, "Ada ran far away", main=verifier)
    (span,) = verdict.unsupported_spans
    assert (span.text, span.code) == ("ran far", Code.CONTRADICTED)
    assert verdict.faithfulness == pytest.approx(math.exp(-0.3 - 0.5), abs=1e-4)


def test_verifiers_get_texts_in_batches():
    verifier = Fixed()
    assert len(list(audit_all(verifier, [(record(ADA), "Ada")] * 100))) == 100
    assert list(map(len, verifier.batches)) == [64, 36]


@pytest.mark.parametrize("text", ["", " . "])
def test_no_verifier_can_pass_an_empty_text(text):
    for verdict in (audit(ADA, text, main=Fixed()), audit(ADA, text)):
        assert (verdict.faithfulness, verdict.ill_formed) == (0, Flaw.EMPTY)


def test_the_codes_are_stable():
    codes = "value inferred field no_claim unsure unverified not_in_record contradicted wrong_role"
    assert list(Code) == codes.split()
