import pytest

from cdec.errors import CdecError
from cdec.records import read_records
from cdec.records.download import PART_HASHES


@pytest.mark.parametrize(
    ("path", "format", "records", "references"),
    [
        ("wikibio/train", "wikibio", 1395, 1395),
        ("wikibio/valid", "wikibio", 150, 150),
        ("wikibio/test", "wikibio", 305, 305),
        ("wikibio-de/train", "jsonl", 7986, 7986),
        ("wikibio-de/valid", "jsonl", 500, 500),
        ("wikibio-de/test", "jsonl", 500, 500),
        ("e2e/trainset.csv", "e2e", 4862, 42061),
        ("e2e/devset.csv", "e2e", 547, 4672),
        ("e2e/testset_w_refs.csv", "e2e", 630, 4693),
        ("e2e/testset.csv", "e2e", 630, 0),
        ("e2e/tgen-output.tsv", "e2e", 630, 630),
        ("webnlg/train", "webnlg", 6940, 18102),
        ("webnlg/dev", "webnlg", 872, 2268),
        ("webnlg/test", "webnlg", 1862, 4928),
        ("ratings/webnlg2020.jsonl", "jsonl", 1407, 4093),
        ("formats/totto", "totto", 5, 15),
        ("formats/wikibio-hub", "wikibio-hub", 20, 20),
        ("formats/wikibio-official/train", "wikibio", 60, 60),
    ],
)
def test_counts(corpora, caplog, path, format, records, references):
    stream = read_records(corpora / path)
    counts = [len(record.references) for record in stream]
    assert (stream.format, len(counts), sum(counts)) == (format, records, references)
    assert not caplog.text


@pytest.mark.parametrize("name", ["wikibio", "wikibio-de", "e2e", "webnlg"])
def test_a_whole_corpus_mixes_splits(corpora, name):
    with pytest.raises(CdecError, match="mixes splits"):
        read_records(corpora / name)


def test_the_e2e_test_files_line_up(corpora):
    names = ["testset.csv", "testset_w_refs.csv", "tgen-output.tsv"]
    first, second, third = ([r.fields for r in read_records(corpora / "e2e" / n)] for n in names)
    assert first == second == third


def test_the_two_wikibio_layouts_agree(corpora):
    hub = list(read_records(corpora / "formats/wikibio-hub"))
    assert hub == list(read_records(corpora / "formats/wikibio-official"))[: len(hub)]


def test_the_download_expects_the_published_hashes(corpora):
    listed = (corpora / "formats/wikibio-official/archive-parts.txt").read_text().split()
    assert tuple(listed[::2]) == PART_HASHES
