import json

import pytest

from cdec.records import ReadOptions, normalise_name, read_records

from .samples import as_csv, as_parquet, as_xlsx, tables

ROW = {"SKU": "007", "name": "Mug", "summary": "tall", "cost": "2", "Blurb": "A mug."}
FLAGS = {"text_field": "blurb", "id_field": "sku", "ignore_fields": ("Cost",)}
FIELDS = {"name": "Mug", "summary": "tall"}
WRITERS = {
    "csv": lambda row: as_csv([row, row.values()]),
    "flat": json.dumps,
    "own": lambda row: json.dumps({"table": row}),
    "xlsx": lambda row: as_xlsx([row, row.values()]),
    "parquet": lambda row: as_parquet({name: [value] for name, value in row.items()}),
}


@pytest.fixture
def remembered(write):
    """The options as a model folder gives them back."""
    stream = read_records(write("train.csv", WRITERS["csv"](ROW)), ReadOptions(**FLAGS))
    return ReadOptions.from_json(json.loads(json.dumps(stream.options.to_json())))


@pytest.mark.parametrize("form", WRITERS)
def test_remembered_columns_keep_their_roles_in_any_format(read, remembered, form):
    (record,) = read("new", WRITERS[form](ROW), remembered=remembered)
    assert (record.id, dict(record.fields), record.references) == ("007", FIELDS, ("A mug.",))


@pytest.mark.parametrize("flags", [{}, FLAGS], ids=["no flags", "the same flags"])
@pytest.mark.parametrize("form", WRITERS)
def test_remembered_columns_may_be_absent(read, remembered, form, flags):
    (record,) = read("new", WRITERS[form](FIELDS), remembered=remembered, **flags)
    assert (record.id, dict(record.fields), record.references) == (0, FIELDS, ())


@pytest.mark.parametrize("role", ["flag", "remembered"])
@pytest.mark.parametrize("form", ["flat", "own"])
def test_an_ignored_object_takes_its_parts_with_it(read, form, role):
    flag = {"ignore_fields": ("cost",)}
    options = flag if role == "flag" else {"remembered": ReadOptions(**flag)}
    (record,) = read("a.jsonl", WRITERS[form]({"name": "Mug", "cost": {"net": 2}}), **options)
    assert record.fields == (("name", "Mug"),)


def test_a_text_that_is_needed_may_not_be_absent(refusal, remembered):
    options = {"remembered": remembered, "need_text": True}
    assert "'blurb'" in refusal("a.csv", "name,n\nA,1\n", text_field="blurb", **options)
    assert "no text column" in refusal("a.csv", "name,n\nA,1\n", **options)


@pytest.mark.parametrize("form", ["csv", "flat", "own"])
@pytest.mark.parametrize(
    "flag", [{"text_field": "x"}, {"id_field": "x"}, {"ignore_fields": ("x",)}], ids=str
)
def test_a_mistyped_column_lists_the_real_ones(refusal, form, flag):
    message = refusal("data", WRITERS[form](ROW), **flag)
    assert "no column 'x'" in message
    assert "'blurb'" in message


def test_detected_roles_are_remembered(write):
    options = read_records(write("a.tsv", "ID\tname\tDescription\n1\tA\tx\n")).options
    assert (options.format, options.text_field, options.id_field) == ("tsv", "description", "id")


def test_two_likely_texts(read, refusal, caplog):
    content = "name,summary,description\nA,b,c\n"
    assert "--text-field" in refusal("a.csv", content, need_text=True)
    assert tables(read("a.csv", content)) == [{"name": "A"}]
    assert "could be the text" in caplog.text


@pytest.mark.parametrize(
    "header", ["Birth Date", " BIRTH-DATE", "birthDate", "\ufeffbirth\u00a0date", "Ｂirth.date"]
)
def test_one_spelling_for_a_name(header):
    assert normalise_name(header) == "birth_date"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,name\n,Orb\n0,Tarn\n,Osk\n2,Lisk\n"),
        ("a.jsonl", '{"a": 1}\n{"id": 0, "a": 1}\n{"id": null, "a": 1}\n{"id": 2, "a": 1}\n'),
        ("b.jsonl", '{"table": {}}\n{"id": 0, "table": {}}\n{"table": {}}\n{"id": 2, "table": {}}'),
    ],
)
def test_a_blank_id_does_not_become_another_rows(read, name, content):
    assert [str(record.id) for record in read(name, content)] == ["no-id-0", "0", "no-id-2", "2"]


def test_a_column_of_html_is_the_text_if_no_other_is(read):
    assert read("a.csv", "name,Body (HTML)\nOrb,Red.\n")[0].references == ("Red.",)
    assert read("a.csv", "text,body_html\nBlue.,Red.\n")[0].references == ("Blue.",)
    assert read("a.csv", "name,body\nRioja,full\n")[0].references == ()


def test_the_key_of_a_group_is_not_guessed_to_be_the_text(read):
    (record,) = read("a.csv", "reference,size\nA1,S\nA1,M\n", group_by="Reference")
    assert record.fields == (("reference", "A1"), ("size", "S"), ("size", "M"))
