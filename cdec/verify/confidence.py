"""Evidence from a trained model: its confidence in each word of a text that it did not write."""

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from cdec.records import Record
from cdec.results import Token
from cdec.text.words import fold
from cdec.verify.rules.annotated import Basis, Case, Finding

DOUBTFUL = 0.125  # the paper's threshold
_SURE = 0.5

# For each record and text, the text's words as the model cuts and scores them.
Force = Callable[[Sequence[Record], Sequence[str]], Iterable[Sequence[Token]]]


class Confidence:
    name = "model"

    def __init__(self, force: Force) -> None:
        self._force = force

    def weigh(self, cases: Sequence[Case]) -> None:
        stated = [case for case in cases if case.words and case.record.fields]
        scored = self._force([case.record for case in stated], [case.text for case in stated])
        for case, tokens in zip(stated, scored, strict=True):
            case.scored = _align(case.words, tokens)
            # Low confidence marks no word: a small model doubts every paraphrase it has not seen.
            for i, owner in enumerate(case.owners):
                token = case.scored.get(owner)
                if token and token.confidence >= _SURE and case.is_open(i):
                    reason = "not in the record, but the model is confident"
                    case.opinions[i] = Finding(round(token.confidence, 3), Basis.WORDING, reason)


def _align(words: Sequence[str], tokens: Sequence[Token]) -> dict[int, Token]:
    """The model may cut a text differently, or stop early; then the weakest piece counts."""
    ours, theirs = [fold(word) for word in words], [fold(token.token) for token in tokens]
    aligned: dict[int, Token] = {}
    for change, i, i_end, j, j_end in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        if change == "equal":
            aligned.update(zip(range(i, i_end), tokens[j:j_end], strict=True))
        elif change == "replace":
            weakest = min(tokens[j:j_end], key=lambda token: token.confidence)
            aligned.update(dict.fromkeys(range(i, i_end), weakest))
    return aligned
