import json

from cdec.phrases.record_table import Entry, RecordTable
from cdec.records import Record
from cdec.verify.statistics.corpus import CorpusStatistics, load_statistics, with_table
from cdec.verify.values.index import index_of
from cdec.writers.allowed_words import AllowedWords
from tests.faithful.conftest import ADA


def backed(statistics, record, *vocabulary):
    return AllowedWords(statistics, vocabulary).backed_by(index_of(record))


def test_a_record_table_allows_a_word(learned):
    table = RecordTable([Entry("birth_place", "ellen", "islander", 9, 0.9, 0.9)], False)
    assert not backed(learned, ADA, "islander")
    assert backed(load_statistics(with_table(learned.dumps(), table)), ADA, "islander")


def test_a_released_models_stems_allow_the_words_that_they_did():
    trades = [("seer", "visionary"), ("monk", "hermit"), ("cook", "gourmet")] * 30
    records = [
        Record(i, (("name", f"P{i}"), ("type", trade)), (f"P{i} is a {word}.",))
        for i, (trade, word) in enumerate(trades)
    ]
    new = CorpusStatistics.learn(records).dumps()
    released = json.loads(new.replace('"visionari"', '"visionary"'))
    del released["corpus"]["stemmer"]
    for evidence in (new, json.dumps(released)):
        assert backed(load_statistics(evidence), records[0], "visionary", "hermit") == ["visionary"]
