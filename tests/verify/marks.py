"""Tests write the words that must be unsupported in [[double brackets]]."""

from cdec.records import records_from_objects
from cdec.report.audit import audit_text
from cdec.verify.combiner import Auditor
from cdec.verify.rules.verifier import RuleVerifier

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


def audit(fields, text, *others, **rule_options):
    return Auditor(RuleVerifier(**rule_options), *others).audit(record(fields), text)


def assert_marks(fields, marked, *others, **rule_options):
    verdict = audit(fields, marked.replace("[[", "").replace("]]", ""), *others, **rule_options)
    shown = audit_text(verdict.to_json(), colour=False)
    assert shown.splitlines()[0].split("\t")[2] == marked, shown
    return verdict
