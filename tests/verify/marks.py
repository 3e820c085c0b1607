"""Tests write the words that must be unsupported in [[double brackets]]."""

import re

from cdec.records import records_from_objects
from cdec.report.audit import audit_text
from cdec.verify import auditing
from cdec.verify.loading import load_verifier
from cdec.verify.matching_verifier import MatchingVerifier

STRICT = MatchingVerifier(strict=True)

ADA = {
    "name": "Ada Quill",
    "birth_date": "1815-12-10",
    "birth_place": "Leeds, England",
    "death_date": "27 November 1852",
    "death_place": "Zürich",
    "occupation": "painter",
    "instrument": "vocals, guitar",
    "club": "Valencia",
}
PUB = {
    "name": "The Heron",
    "eat_type": "pub",
    "food": "Thai",
    "price_range": "cheap",
    "customer_rating": "3 out of 5",
    "family_friendly": "no",
    "near": "Corn Exchange",
}
KETTLE = {
    "title": "Fjord 2",
    "brand": "Norvik",
    "category": "kettle",
    "colour": "olive",
    "weight": "820 g",
    "price": "1249.50",
    "cordless": "true",
}
COLLEGE = {
    "triples": [
        ["Oak_College", "numberOfStudents", "27400"],
        ["Oak_College", "staff", "2900"],
        ["Oak_College", "country", "Norland"],
        ["Norland", "capital", "Port_Avon"],
        ["Norland", "leaderName", "Ina_Moss"],
    ]
}


def record(fields):
    return next(iter(records_from_objects([fields])))


def audit(fields, text, main=None):
    """Only values are matched, unless `main` is another verifier."""
    return auditing.audit(main or MatchingVerifier(), record(fields), text)


def shown(verdict):
    return audit_text(verdict.to_json(), colour=False).splitlines()[0].split("\t")[2]


def assert_marks(fields, marked, main=None):
    verdict = audit(fields, marked.replace("[[", "").replace("]]", ""), main=main)
    assert shown(verdict) == marked, verdict.objections()
    return verdict


def learned():
    """The verifier in the package. Its base model is downloaded once."""
    return load_verifier("learned")


def assert_caught(fields, marked):
    """A model's marks have soft edges, so they need only touch the words in brackets."""
    text = marked.replace("[[", "").replace("]]", "")
    verdict = audit(fields, text, main=learned())
    wanted = {
        i
        for n, found in enumerate(re.finditer(r"\[\[.*?\]\]", marked))
        for i in verdict.document.words_in(found.start() - 4 * n, found.end() - 4 * n - 4)
    }
    assert any(not verdict.tokens[i].supported for i in wanted), shown(verdict)
    return verdict
