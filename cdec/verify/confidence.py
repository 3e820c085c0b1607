"""A verifier that asks a trained model how confident it is in each word of a text."""

from collections.abc import Callable, Iterable, Sequence

from cdec.records import Record
from cdec.results import Token
from cdec.text.document import Document
from cdec.verify.verifier import Assessment, Code, Finding, Pair, Reason

_DOUBTFUL = 0.125  # the paper's threshold
_SURE = 0.5
_PENALTY = 0.5  # if the model doubts every word
_BACKED = Reason(Code.NO_CLAIM, "not in the record, but the model is confident")

# For each record and text, the text's words as the model cuts and scores them.
ForceDecode = Callable[[Sequence[Record], Sequence[str]], Iterable[Sequence[Token]]]


class ConfidenceVerifier:
    """It marks no word, because a small model doubts every paraphrase that it has not seen."""

    evidence = ("model",)

    def __init__(self, force_decode: ForceDecode) -> None:
        self._force_decode = force_decode

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        asked = {i: p for i, p in enumerate(pairs) if p.document.words and p.record.fields}
        records = [pair.record for pair in asked.values()]
        texts = [pair.document.visible.text for pair in asked.values()]
        tokens = dict(zip(asked, self._force_decode(records, texts), strict=True))
        return [_assess(pair.document, tokens.get(i, ())) for i, pair in enumerate(pairs)]


def _assess(document: Document, tokens: Sequence[Token]) -> Assessment:
    """Where the model cuts one word into several, the least confident of them counts."""
    pieces = Document.from_words(document.visible.text, [token.token for token in tokens])
    by_word, findings = {}, []
    for i, (start, end) in enumerate(zip(document.starts, document.ends, strict=True)):
        if overlapping := [tokens[j] for j in pieces.words_in(*document.visible.span(i))]:
            by_word[i] = min(overlapping, key=lambda token: token.confidence)
            if by_word[i].confidence >= _SURE:
                findings.append(Finding(start, end, round(by_word[i].confidence, 3), _BACKED))
    doubted = sum(token.confidence < _DOUBTFUL for token in by_word.values())
    return Assessment(findings, _PENALTY * doubted / max(1, len(by_word)), model_tokens=by_word)
