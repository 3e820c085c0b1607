"""WikiBio in the layout of the Hugging Face `wiki_bio` data set."""

from typing import Any

from cdec.records.limits import BadRow
from cdec.records.names import field_name
from cdec.records.values import clean, texts, to_text


def parse(data: dict[str, Any]) -> tuple[list[tuple[str, str]], tuple[str, ...]]:
    """The fields of one article, and its first sentence."""
    try:
        table = data["input_text"]["table"]
        pairs = zip(table["column_header"], table["content"], strict=True)
        fields = [(field_name(name), clean(to_text(value))) for name, value in pairs]
    except (LookupError, TypeError, ValueError):
        raise BadRow(
            "not a wiki_bio row; input_text.table needs column_header and content of equal length"
        ) from None
    first_sentence = to_text(data.get("target_text")).strip().partition("\n")[0]
    return [(n, v) for n, v in fields if n and v and v != "<none>"], texts(first_sentence)
