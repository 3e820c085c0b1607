import subprocess
import sys

import pytest

from cdec.phrases.folder import load_record_table, save_record_table
from cdec.phrases.record_learning import learn_record_table
from cdec.phrases.record_table import RecordPhrase
from cdec.records import Record, read_records

from . import toy


@pytest.fixture(scope="module")
def table():
    return learn_record_table(toy.cafes())


def phrases(table, query):
    return {entry.phrase for entry in table.look_up(query)}


def test_a_value_backs_its_own_phrases_and_no_boast(table):
    assert phrases(table, "region: Vel") == phrases(table, "VEL") == {"marnish"}
    assert phrases(table, "region") == {"ostic", "marnish", "korvan", "tessan"}
    assert "not kid friendly" in phrases(table, "familyFriendly: no")
    assert not any("not" in phrase for phrase in phrases(table, "familyFriendly: yes"))
    assert not any("peerless" in entry.phrase for entry in table.entries)


def test_an_entry_holds_its_counts(table):
    size = sum("Vel" in record.fields[1][1] for record in toy.cafes())
    assert table.look_up("region: vel") == [RecordPhrase("region", "vel", "marnish", size, 1, 1)]


def test_a_folder_gives_the_table_back(table, tmp_path):
    save_record_table(table, tmp_path / "table", overwrite=False)
    assert load_record_table(tmp_path / "table") == table


def test_a_record_cannot_make_an_entry_by_itself():
    one = Record(0, (("name", "Bo"), ("region", "Zed")), ("Bo is a Zeddish diner.",) * 9)
    assert not learn_record_table([one] * 9 + list(toy.cafes())).look_up("zed")


@pytest.mark.parametrize("records", [[], [Record(0, (("a", "b"),))], list(toy.cafes(2))])
def test_too_few_texts_give_an_empty_table(records):
    assert learn_record_table(records).entries == []


def test_using_a_table_and_asking_for_help_need_no_numba():
    modules = "cdec.phrases.commands, cdec_cli.phrases"
    code = f"import sys, {modules}; assert not {{'numba', 'scipy', 'torch'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("corpus", "query", "phrase"),
    [
        ("wikibio/train", "birth_place: ohio", "american"),
        ("e2e/devset.csv", "familyFriendly: no", "not kid friendly"),
    ],
)
def test_real_corpora(corpora, corpus, query, phrase):
    assert phrase in phrases(learn_record_table(read_records(corpora / corpus)), query)
