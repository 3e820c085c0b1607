"""Writers of the formats that have no one-line writer."""

import csv
import io
from xml.sax.saxutils import escape

import pytest


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    """Each sheet is a list of rows; a cell is a value, or (value, number format)."""
    book = pytest.importorskip("openpyxl").Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for y, row in enumerate(rows, 1):
            for x, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(y, x, cell[0]).number_format = cell[1]
                else:
                    sheet.cell(y, x, cell)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def as_parquet(columns):
    arrow = pytest.importorskip("pyarrow")
    file = io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(arrow.table(columns), file)
    return file.getvalue()


def as_webnlg(entries):
    """Each entry is (triples, texts)."""
    lines = ["<benchmark><entries>"]
    for number, (triples, texts) in enumerate(entries, 1):
        inner = "".join(f"<mtriple>{escape(' | '.join(t))}</mtriple>" for t in triples)
        lex = "".join(f"<lex>{escape(text)}</lex>" for text in texts)
        lines.append(
            f'<entry eid="Id{number}"><modifiedtripleset>{inner}</modifiedtripleset>{lex}</entry>'
        )
    return "\n".join([*lines, "</entries></benchmark>"])


def tables(records):
    return [dict(record.fields) for record in records]
