import pytest

from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter, Stage
from cdec.options import Options
from cdec.records import Record
from cdec.writers.writer import best_texts
from tests.verify.toy import NumberVerifier
from tests.writers.toy import TemplateWriter

LAMPS = [Record(i, (("name", "Orb"), ("watts", str(watts)))) for i, watts in enumerate((40, 60))]
FORTY, TRUE = "{name} draws 40 watts.", "{name} uses {watts} watts."


class Counting(NumberVerifier):
    def __init__(self):
        self.batches = []

    def verify(self, pairs):
        self.batches.append([pair.document.text for pair in pairs])
        return super().verify(pairs)


def run(writer, verifier=None, fallback=None, nbest=1, rewrites=0):
    checker = Checker(verifier or NumberVerifier(), Options())
    fallback = fallback and FaithfulWriter(Stage(fallback, checker))
    return best_texts(FaithfulWriter(Stage(writer, checker, rewrites), fallback, nbest), LAMPS)


def test_a_toy_writer_and_a_toy_verifier_run_the_real_loop():
    verifier = Counting()
    results = run(TemplateWriter(FORTY, TRUE, "{never_asked_for}"), verifier)
    assert [(result.text, result.status) for result in results] == [
        ("Orb draws 40 watts.", "checked"),
        ("Orb uses 60 watts.", "checked"),
    ]
    assert results[1].tokens[2].source.field == "watts"
    # One batch a round, and no text after the first that passes.
    assert verifier.batches == [["Orb draws 40 watts."] * 2, ["Orb uses 60 watts."]]


def test_a_text_that_fails_needs_review_with_the_verifiers_reason():
    _, failed = run(TemplateWriter(FORTY))
    assert (failed.text, failed.status) == ("Orb draws 40 watts.", "needs_review")
    assert "“40”: no field holds this number" in failed.reason


@pytest.mark.parametrize(("template", "status"), [(TRUE, "checked"), (FORTY, "needs_review")])
def test_the_fallback_is_asked_only_after_failure_and_is_verified_too(template, status):
    first, second = run(TemplateWriter("{name} takes 40."), fallback=TemplateWriter(template))
    assert first.text == "Orb takes 40."
    assert (second.text, second.status) == (template.format(name="Orb", watts=60), status)


def test_nbest_puts_passing_texts_before_failing_ones():
    _, best = run(TemplateWriter(FORTY, TRUE), nbest=2)
    assert [text.status for text in (best, *best.alternatives)] == ["checked", "needs_review"]


def test_a_writer_with_no_candidate_gives_an_empty_text():
    result, _ = run(TemplateWriter())
    assert (result.text, result.status) == ("", "needs_review")


def test_the_loop_repairs_what_any_verifier_marks():
    writer = TemplateWriter("{name} is a lamp of {watts} watts (model 7).")
    result, _ = run(writer)
    assert (result.text, result.status) == ("Orb is a lamp of 40 watts.", "checked")
    assert result.reason.startswith("shortened: “7”: no field holds this number")


def test_a_repaired_text_may_spell_an_accent_apart():
    result, _ = run(TemplateWriter("{name} is a cafe\u0301 lamp of {watts} watts (model 7)."))
    assert (result.text, result.status) == ("Orb is a cafe\u0301 lamp of 40 watts.", "checked")


def test_a_writer_that_is_asked_again_is_told_which_words_failed():
    asked = []

    class Learner:
        def write(self, requests):
            asked.append(requests)
            return TemplateWriter(TRUE if requests[0].rejections else FORTY).write(requests)

    _, second = run(Learner(), rewrites=3)
    assert (second.text, second.status) == ("Orb uses 60 watts.", "checked")
    assert second.reason.startswith("rewritten: “40”")
    _, [again] = asked
    [rejected] = again.rejections
    assert (rejected.text, rejected.reason[:4]) == ("Orb draws 40 watts.", "“40”")
