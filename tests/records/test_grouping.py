import json
import random

import pytest

from cdec.errors import CdecError
from cdec.records import ReadOptions, read_records, records_from_objects

from .samples import as_csv, as_xlsx

HEADER = ["Slug", "Name", "Content (HTML)", "Maker", "Choice 1 Name", "Choice 1 Value", "Price"]
ROWS = [
    ["orb", "Orb", "<p>A lamp.</p>", "Lumo", "Shade", "Red", "9"],
    ["orb", "", "", "", "", "Blue", "9"],
    ["tarn", "Tarn", "A stool.", "Dovrin", "Wood", "Oak", "49"],
    ["orb", "", "", "", "", "Grey", "11"],
]
EXPORT = as_csv([HEADER, *ROWS])
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
ORB = (
    *(("slug", "orb"), ("name", "Orb"), ("maker", "Lumo")),
    *(("shade", "Red"), ("shade", "Blue"), ("shade", "Grey"), ("price", "9"), ("price", "11")),
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", EXPORT),
        ("a.xlsx", as_xlsx([HEADER, *ROWS])),
        ("a.json", json.dumps(OBJECTS)),
    ],
    ids=["csv", "xlsx", "json"],
)
def test_rows_that_share_a_key_are_one_record_wherever_they_stand(read, name, content):
    orb, tarn = read(name, content, group_by="SLUG")
    assert (orb.id, orb.fields, orb.references) == ("orb", ORB, ("<p>A lamp.</p>",))
    assert dict(orb.columns)["Choice 1 Value"] == "Red; Blue; Grey"
    assert (tarn.id, dict(tarn.fields)["wood"]) == ("tarn", "Oak")


@pytest.mark.parametrize(
    ("flags", "id"),
    [
        ({"id_field": "Slug"}, "orb"),
        ({"ignore_fields": ("Slug",)}, 0),  # as an id, it would be in every output
        ({"id_field": "Slug", "ignore_fields": ("Slug",)}, "orb"),
    ],
)
def test_the_key_need_not_be_a_field(read, flags, id):
    orb, _ = read("a.csv", EXPORT, group_by="Slug", **flags)
    assert (orb.id, orb.fields) == (id, ORB[1:])


def test_rows_with_no_key_stay_apart_and_a_group_has_its_first_id(read):
    records = read("a.csv", "id,parent,size\n7,,S\n8,,M\n9,2,L\n10,2,XL\n", group_by="parent")
    assert [(r.id, len(r.fields)) for r in records] == [("7", 1), ("8", 1), ("9", 3)]


def test_tables_triples_and_lists_are_joined_too(read):
    def joined(*objects):
        (record,) = read("a.jsonl", "\n".join(map(json.dumps, objects)), group_by="sku")
        return record

    tables = joined(*({"sku": 1, "table": {"size": s}, "text": s} for s in "SMS"))
    assert (tables.fields, tables.references) == ((("size", "S"), ("size", "M")), ("S", "M"))
    triples = joined(*({"sku": 1, "triples": [["Orb", "size", s]]} for s in "SM"))
    assert triples.triples == (("Orb", "size", "S"), ("Orb", "size", "M"))
    lists = joined(*({"sku": 1, "shops": [{"town": town}]} for town in ("Ely", "Rye")))
    assert lists.paths[1:] == (("shops", 0, "town"), ("shops", 1, "town"))


def test_a_model_remembers_the_key_but_does_not_insist(read, write):
    stream = read_records(write("a.csv", EXPORT), ReadOptions(group_by="Slug"))
    model = ReadOptions.from_json(stream.options.to_json())
    stream.close()
    assert read("b.csv", EXPORT, remembered=model)[0].fields == ORB
    assert len(read("b.csv", EXPORT, remembered=model, group_by="")) == 4
    assert len(read("c.csv", "name\nOrb\nOrb\n", remembered=model)) == 2


def test_objects_are_joined_only_on_request():
    asked = ReadOptions(group_by="Slug")
    assert next(records_from_objects(OBJECTS, asked)).fields == ORB
    assert len(list(records_from_objects(OBJECTS, remembered=asked))) == 4


def test_a_wrong_key_is_refused(refusal):
    assert "give --group-by one of these: 'slug'" in refusal("a.csv", EXPORT, group_by="Handle")
    one_shop = "shop,sku\n" + "".join(f"Ely,{n}\n" for n in range(10_001))
    assert "'Ely' have more than 10,000 values" in refusal("a.csv", one_shop, group_by="shop")
    with pytest.raises(CdecError, match="no column 'sku'"):
        list(records_from_objects([{"table": {"a": "b"}}], ReadOptions(group_by="sku")))


def test_grouping_is_suggested_by_the_shape_of_a_file(read, caplog):
    read("a.csv", EXPORT)
    assert "pass --group-by Slug" in caplog.text
    rows = [[f"K-{n}", f"Stuhl {n}", f"{n}9", size] for n in range(5) for size in "SML"]
    read("b.csv", as_csv([["Artikel Nr", "Bezeichnung", "Preis", "Größe"], *rows]))
    assert "pass --group-by 'Artikel Nr'" in caplog.text


def test_ordinary_tables_get_no_suggestion(read, caplog):
    rng = random.Random(0)
    sparse = [
        [f"Lamp {n}", f"Brand {n // 4}", *(rng.choice(["", "a", "b"]) for _ in range(4))]
        for n in range(60)
    ]
    read("a.csv", as_csv([["name", "brand", "w", "x", "y", "z"], *sparse]))
    several_texts = [[f"Lamp {n}", f"L{n}", n, f"Text {k}."] for n in range(9) for k in range(3)]
    read("b.csv", as_csv([["name", "sku", "price", "text"], *several_texts]))
    read("c.csv", EXPORT, group_by="")
    assert "--group-by" not in caplog.text
