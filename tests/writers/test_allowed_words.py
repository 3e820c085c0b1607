from cdec.records import Record
from cdec.verify.statistics.corpus import CorpusStatistics, load_statistics
from cdec.verify.values.index import index_of
from cdec.writers.allowed_words import AllowedWords


def backed(statistics, record, *vocabulary):
    return AllowedWords(statistics, vocabulary).backed_by(index_of(record))


def test_a_word_is_allowed_for_the_records_that_it_goes_with():
    trades = [("seer", "visionary"), ("monk", "hermit"), ("cook", "gourmet")] * 30
    records = [
        Record(i, (("name", f"P{i}"), ("type", trade)), (f"P{i} is a {word}.",))
        for i, (trade, word) in enumerate(trades)
    ]
    statistics = load_statistics(CorpusStatistics.learn(records).dumps())
    assert backed(statistics, records[0], "visionary", "hermit") == ["visionary"]
