"""The rule-based verifier: the order in which the rules run, and their labels as findings."""

from collections.abc import Iterator, Sequence

from cdec.phrases.record_table import RecordTable
from cdec.records.record import SUBJECT
from cdec.verify.rules.annotated import AnnotatedText, Label
from cdec.verify.rules.clauses import label_remaining
from cdec.verify.rules.cooccurrence import CooccurrenceModel
from cdec.verify.rules.expectations import add_expectations
from cdec.verify.rules.form import find_flaw
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.matching import match_values
from cdec.verify.rules.negation import check_negation
from cdec.verify.rules.people import check_people
from cdec.verify.rules.phrases import match_phrases
from cdec.verify.rules.roles import check_roles
from cdec.verify.rules.score import penalty
from cdec.verify.verifier import SUPPORTED, Assessment, Code, Finding, Pair, Reason


class RuleVerifier:
    """Matches a text against its record, helped by corpus counts and a record table if given.

    A `strict` one does not give a possible paraphrase the benefit of the doubt.
    """

    def __init__(
        self,
        cooccurrence: CooccurrenceModel | None = None,
        table: RecordTable | None = None,
        strict: bool = False,
    ) -> None:
        self._cooccurrence, self._table, self._strict = cooccurrence, table, strict
        used = {"matching": True, "corpus": cooccurrence, "phrases": table}
        self.evidence = [name for name in used if used[name]]

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        return [self._assess(pair) for pair in pairs]

    def _assess(self, pair: Pair) -> Assessment:
        text = match_record(pair)
        if self._cooccurrence:
            self._cooccurrence.annotate(text)
        if self._table:
            match_phrases(text, self._table)
        check_roles(text)
        label_remaining(text, _backed_words(pair), self._strict)
        return Assessment(list(_findings(text)), penalty(text), find_flaw(text), _covered(text))


def match_record(pair: Pair) -> AnnotatedText:
    """Run the rules that need nothing but the record."""
    text = AnnotatedText(pair.record, pair.document)
    match_values(text)
    check_negation(text)
    add_expectations(text)
    check_people(text)
    return text


def _backed_words(pair: Pair) -> dict[int, Label]:
    """Return the words that other verifiers back, by index."""
    return {
        word: Label(finding.support, finding.reason.code, finding.reason.message, finding.source)
        for finding in pair.advice
        if finding.support >= SUPPORTED
        for word in pair.document.words_in(finding.char_start, finding.char_end)
    }


def _findings(text: AnnotatedText) -> Iterator[Finding]:
    """Yield a finding for each word, which is as well supported as its weakest term."""
    by_word: dict[int, Label] = {}
    for word, label in zip(text.word_of, text.labels, strict=True):
        assert label is not None
        earlier = by_word.get(word)
        if earlier is None:
            by_word[word] = label
        elif label.support < earlier.support:
            backing = earlier.source if label.support >= SUPPORTED else None
            by_word[word] = label._replace(source=label.source or backing)
        elif label.source and earlier.support >= SUPPORTED and not earlier.source:
            by_word[word] = label._replace(support=earlier.support)
    for word, label in by_word.items():
        reason = Reason(label.code, label.message, label.field, label.verbatim)
        start, end = text.document.starts[word], text.document.ends[word]
        yield Finding(start, end, label.support, reason, label.source)


def _covered(text: AnnotatedText) -> list[str]:
    """Return the fields stated in their own role. The subject's several names count once."""
    values = [label for label in text.labels if label and label.code is Code.VALUE]
    stated = {label.source.field for label in values if label.source}
    if text.record.triples:  # a value that is also another triple's subject is still a value
        for mention in text.mentions:
            label = text.labels[mention.start]
            if mention.whole and label and label.code is Code.VALUE:
                stated.update(text.facts.all[n].name for n in mention.facts)
        stated.discard(SUBJECT)
    names = [fact.name for fact in text.facts.all if fact.kind is Kind.NAME and fact.name in stated]
    stated -= set(names) - set(names[:1])
    return [name for name in dict(text.record.fields) if name in stated]
