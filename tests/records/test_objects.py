from itertools import count

import pytest

from cdec.errors import CdecError
from cdec.records import ReadOptions, records_from_objects

from .samples import tables


def test_objects_are_read_lazily():
    assert next(records_from_objects({"n": n} for n in count())).fields == (("n", "0"),)


def test_a_data_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {
            "sku": ["007", "008"],
            "Count": [1, None],
            "kg": [4.0, 0.5],
            "day": pandas.to_datetime(["1815-12-10", None]),
            "blurb": ["x", None],
        }
    ).set_index("sku")
    remembered = ReadOptions(text_field="blurb", id_field="sku")
    records = list(records_from_objects(frame, remembered=remembered))
    assert tables(records) == [{"count": "1", "kg": "4.0", "day": "1815-12-10"}, {"kg": "0.5"}]
    assert [(r.id, r.references) for r in records] == [("007", ("x",)), ("008", ())]


def test_e2e_objects_are_parsed_but_never_merged():
    assert tables(records_from_objects([{"mr": "name[A]"}] * 2)) == [{"name": "A"}] * 2


def test_what_is_not_a_list_of_records():
    cycle = {}
    cycle["self"] = cycle
    for objects, cause in [
        ({"name": "A"}, "pass a list"),
        ([{}, "A"], r"records\[1\]: a record must be an object"),
        ([cycle], "levels deep"),
    ]:
        with pytest.raises(CdecError, match=cause):
            list(records_from_objects(objects))


def test_an_object_with_no_id_does_not_take_a_later_ones():
    assert [r.id for r in records_from_objects([{"a": 1}, {"id": 0}])] == ["no-id-0", 0]
