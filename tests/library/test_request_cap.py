"""An endpoint's cap on requests leaves no record with an empty text."""

import pytest

import cdec

from .endpoint import ANSWER, local_endpoint

ROWS = [{"name": "Orb", "colour": "red", "watts": 40}] * 3


@pytest.fixture
def writer(tmp_path):
    (tmp_path / "w.toml").write_text('[fields]\nwatts = "It draws {value} watts."')
    with local_endpoint() as server:
        yield server, cdec.load(endpoint=server.url, wording=tmp_path / "w.toml", max_requests=2)


def test_a_run_that_the_cap_would_stop_sends_nothing(writer):
    server, generator = writer
    with pytest.raises(cdec.CdecError, match=r"more records than the 2 .* raise max_requests"):
        generator.generate(iter(ROWS))
    assert server.keys == []
    assert [result.text for result in generator.generate(ROWS[:2])] == [ANSWER] * 2


def test_the_wording_writes_the_rest_of_a_faithful_run(writer, caplog):
    server, generator = writer
    results = generator.generate(ROWS, faithful=True, verifier="matching")
    assert sorted(result.text for result in results) == ["Orb draws 40 watts.", ANSWER, ANSWER]
    assert len(server.keys) == 2
    assert "requests were not sent" in caplog.text
