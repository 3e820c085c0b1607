"""With `faithful`, a narrow beam's texts come first, and the full beam runs only on demand."""

from itertools import islice

import pytest

from cdec.corpus.folder import Corpus
from cdec.options import Options
from cdec.store.folder import load_model
from cdec.writers import model
from cdec.writers.writer import Request
from tests.conftest import STORED

RECORDS = list(islice(Corpus(STORED / "data").split("test"), 3))


@pytest.fixture
def searches(monkeypatch):
    """The beam and the number of records of each search so far."""
    made, search = [], model._search

    def noting(trained, sources, settings, *rest):
        made.append((settings.beam, len(sources)))
        return search(trained, sources, settings, *rest)

    monkeypatch.setattr(model, "_search", noting)
    return made


def write(**settings):
    writer = model.ModelWriter(load_model(STORED / "model"), Options(faithful=True, **settings))
    return writer.write(list(map(Request, RECORDS)))


def texts(**settings):
    return [[candidate.text for candidate in own] for own in write(**settings)]


def test_the_full_beam_adds_the_texts_that_the_narrow_one_lacked():
    for both, narrow, wide in zip(texts(first_beam=2), texts(beam=2), texts(), strict=True):
        assert both == narrow[:2] + [text for text in wide if text not in narrow[:2]]
        assert 2 < len(both) < 2 + len(wide)


def test_only_records_whose_texts_run_out_are_searched_again_and_together(searches):
    candidates = write(first_beam=2)
    for own in candidates[:2]:
        assert len(list(islice(own, 2))) == 2
    assert searches == [(2, 3)]
    assert next(candidates[0]).text
    assert next(candidates[1]).text
    assert searches == [(2, 3), (8, 2)]


@pytest.mark.parametrize("settings", [{}, {"first_beam": 8}, {"first_beam": 2, "nbest": 3}])
def test_one_search_serves_where_a_narrow_beam_cannot_help(searches, settings):
    texts(**settings)
    assert searches == [(8, 3)]
