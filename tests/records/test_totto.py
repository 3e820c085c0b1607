import json

import pytest


def heading(value, down=1, across=1):
    return {"value": value, "is_header": True, "row_span": down, "column_span": across}


def cells(*values):
    return [{"value": value, "is_header": False} for value in values]


HARVESTS = [
    [heading("Harvests", across=5)],
    [heading("Farm", down=2), heading("Wheat", across=2), heading("Rye", across=2)],
    [heading("Area"), heading("Yield"), heading("Area"), heading("Yield")],
    [heading("Ely", down=2), *cells("10", "31", "4", "9")],
    cells("12", "35", "5", "8"),
    [heading("Total"), *map(heading, ["22", "66", "9", "17"])],
    [heading("Ost"), *cells("7", "20", "2", "3")],
]


@pytest.fixture
def fields(read):
    def fields(table, *highlighted):
        line = json.dumps({"table": table, "highlighted_cells": highlighted})
        return read("a.jsonl", line)[0].fields

    return fields


def test_a_cell_has_its_stacked_headings_and_its_rows(fields):
    wanted = (("farm", "Ely"), ("wheat_yield", "31"), ("rye_yield", "9"))
    assert fields(HARVESTS, [3, 2], [3, 4]) == fields(HARVESTS, [3, 0], [3, 2], [3, 4]) == wanted


def test_a_row_heading_reaches_down(fields):
    assert fields(HARVESTS, [4, 2]) == (("farm", "Ely"), ("rye_area", "5"))


def test_totals_head_nothing(fields):
    assert fields(HARVESTS, [5, 3], [6, 1]) == (
        *(("farm", "Total"), ("rye_area", "9")),
        *(("farm", "Ost"), ("wheat_area", "7")),
    )


def test_with_no_column_headings_the_rows_name_the_fields(fields):
    assert fields([[heading("Born"), *cells("1815")]], [0, 1]) == (("born", "1815"),)
