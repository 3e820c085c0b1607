"""Laying a labelled text out as chat models do, with words around it that claim nothing."""

import re
from random import Random

from cdec.records.names import predicate_name
from cdec.verify.learned.network import Label
from cdec.verify.training.entries import Field, MarkedPhrase, Variants
from cdec.verify.training.labels import LabelledSpan, LabelledText

_GREETINGS = (
    "",
    "",
    "Sure! ",
    "Certainly! ",
    "Of course. ",
    "Hello! ",
    "Okay, ",
    "Happy to help. ",
)
_OFFERS = ("Here is", "Here's", "Below is", "I have written", "This is")
_WORKS = (
    "a short description", "a summary", "an overview", "a brief report", "the product description",
    "an objective overview", "a one-paragraph write-up", "the text you asked for", "a draft",
)  # fmt: skip
_GROUNDS = (
    "", "", " based on the data", " based on the provided JSON", " of the record", " of this item",
    " using only the structured data given", " from the information you provided",
)  # fmt: skip
_OPENERS = ("According to the data: ", "Based on the information provided: ", "Description: ")
_HEADINGS = (
    "Overview", "Summary", "Key facts", "At a glance", "Details", "Specifications", "Report",
    "Product Description", "Key Features", "Highlights", "About", "Background", "In brief",
)  # fmt: skip
_HEADING_FORMS = ("## {}\n\n", "# {}\n", "**{}**\n\n", "**{}:**\n", "### {}\n")
_SIGN_OFFS = (
    "Let me know if you need anything else!", "I hope this helps.", "Hope that helps!",
    "Would you like a shorter version?", "Feel free to ask if you have more questions.",
    "Let me know if you would like any changes.", "Is there anything else I can help with?",
    "Note: this is based solely on the data provided.", "Thanks for reading.",
    "I can adjust the tone or the length if you wish.",
)  # fmt: skip
_TABLE_HEADS = ("Field | Value", "Attribute | Details", "Feature | Specification", "Item | Detail")


def as_chat(labelled: LabelledText, random: Random) -> LabelledText:
    """Put a greeting or a heading before a text, and perhaps a sign-off after it."""
    offer = "".join(map(random.choice, (_GREETINGS, _OFFERS, " ", _WORKS, _GROUNDS))) + ":\n\n"
    heading = random.choice(_HEADING_FORMS).format(random.choice(_HEADINGS))
    before = random.choice((offer, offer, heading, offer + heading, random.choice(_OPENERS), ""))
    after = random.choice(("", f"\n\n{random.choice(_SIGN_OFFS)}"))
    start, end = len(before), len(before) + len(labelled.text)
    moved = [s._replace(start=s.start + start, end=min(s.end + start, end)) for s in labelled.spans]
    text = before + labelled.text + after
    around = [(0, start), (end, len(text))]
    spans = [*moved, *(LabelledSpan(*ends, frozenset({Label.NO_CLAIM})) for ends in around)]
    return LabelledText(labelled.record, text, spans)


def listed(fields: dict[int, Field], random: Random) -> list[MarkedPhrase]:
    """State flat fields as bullets, or as a Markdown table with a row or a column for each."""

    def plain(text: str) -> MarkedPhrase:
        return MarkedPhrase((Variants((text,), False),))

    labels = {
        i: re.sub("[_ ]+", " ", predicate_name(f.name)).capitalize() for i, f in fields.items()
    }
    form = random.choice(("- **{}:** ", "* {}: ", "| {} | ", "| "))
    head = {"| {} | ": random.choice(_TABLE_HEADS), "| ": " | ".join(labels.values())}.get(form)
    phrases = [plain(f"| {head} |\n{'|---' * (head.count('|') + 1)}|\n")] if head else []
    for i, field in fields.items():
        words = Variants((form.format(labels[i]),), False), Variants((field.value,), True)
        phrases += MarkedPhrase(words, (i,)), plain({"| ": " ", "| {} | ": " |\n"}.get(form, "\n"))
    return [*phrases, plain("|")] if form == "| " else phrases
