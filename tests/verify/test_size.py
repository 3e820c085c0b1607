"""The work of an audit grows no faster than its text and its record."""

import cProfile
import pstats

import pytest

from cdec.records import Record
from cdec.verify.auditing import audit
from cdec.verify.matching import runs
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.values import index

MATCHING = MatchingVerifier()


def calls(text, value):
    with cProfile.Profile() as profile:
        audit(MATCHING, Record(0, (("name", "Vik"), ("readings", value))), f"Vik {text}")
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("copied", [False, True])
@pytest.mark.parametrize(
    "item", ["7-", "7kg", "{}/", "{}, ", "7 ", "{} kg and ", "9:30-", "4 May 1{:03}; "]
)
def test_a_run_of_numbers_takes_linear_work(item, copied, monkeypatch):
    monkeypatch.setattr(index, "_MOST_NEAR", 5)  # so that a short run is past the limits
    monkeypatch.setattr(runs, "MOST_PLACES", 5)
    calls("ran 3 km in Peru on 4 May.", "3 kg")  # loads the tables
    texts = ("".join(map(item.format, range(count))) for count in (100, 400))
    short, long = (calls(text, text if copied else "7 at 9:30") for text in texts)
    assert long < 5 * short


def test_the_last_of_thousands_of_values_is_found_however_it_is_written():
    weights = ", ".join(f"{n} g" for n in range(1000, 4001))
    days = "; ".join(f"{year}-05-04" for year in range(1500, 2001))
    record = Record(0, (("name", "Vik"), ("weights", weights), ("days", days)))
    verdict = audit(MATCHING, record, "Vik was 4 kg on May 4, 2000, and 8 kg.")
    assert [span.text for span in verdict.unsupported_spans] == ["8"]
    assert {"same amount", "same date"} <= {word.evidence for word in verdict.tokens}
