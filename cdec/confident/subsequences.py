"""Drawing what a pretrained model learns from a training text: Q of Eq. 14, over whole phrases."""

from collections.abc import Sequence

import torch
from torch import Tensor

from cdec.confident.claims import claim_confidences
from cdec.faithful.repair import with_faults, without_spans
from cdec.faithful.training_pairs import without_unstated
from cdec.models.batching import pad
from cdec.models.confidence import TINY
from cdec.models.paper.sampling import KeepRule
from cdec.models.pretrained import seq2seq
from cdec.records import Record
from cdec.store.trained import Trained
from cdec.text.codec import Ids
from cdec.text.document import Document
from cdec.text.paragraphs import running_text
from cdec.text.subwords import CONTINUES
from cdec.verify.auditing import audit_all
from cdec.verify.statistics.corpus import load_statistics
from cdec.verify.tense import Tense, in_neutral_tense, main_statement
from cdec.verify.verdict import Verdict
from cdec.writers.briefing import encode, in_tense

_NEUTRAL_SHARE = 0.12  # of the texts are put in the neutral tense, which corpora hardly have
_AS_WRITTEN = dict.fromkeys(Tense, 1.0)  # the model is told each text's own tense


class Subsequences:
    """Turns a batch of training pairs into the records and texts that the model learns from."""

    def __init__(self, trained: Trained) -> None:
        assert isinstance(trained.model, seq2seq.Seq2Seq)
        self._trained, self._model, self._codec = trained, trained.model, trained.codec
        self._statistics = load_statistics(trained.statistics)
        self._verifier = self._statistics.verifier

    def draw(self, pairs: Sequence[Record], rule: KeepRule | None) -> tuple[Tensor, Tensor]:
        """Return (B, P, ·) records and (B, R) output ids. With no `rule`, nothing is skipped.

        Each of `pairs` is a record with one text.
        """
        texts = [running_text(pair.references[0]) for pair in pairs]
        verdicts = list(audit_all(self._verifier, zip(pairs, texts, strict=True)))
        # A word that the record backs goes only with an unbacked one's phrase. Or else a model
        # that had yet to learn it would skip it, and so never would.
        if rule and (
            rows := [i for i, verdict in enumerate(verdicts) if verdict.unsupported_spans]
        ):
            scores = self._scores([pairs[i] for i in rows], [texts[i] for i in rows])
            for i, own in zip(rows, scores, strict=True):
                verdicts[i] = self._skip(pairs[i], verdicts[i], *own, rule)
        sources, targets = zip(*map(self._encoded, pairs, verdicts), strict=True)
        return pad(sources).to(self._trained.device), pad(targets).to(self._trained.device)

    def _scores(
        self, pairs: Sequence[Record], texts: Sequence[str]
    ) -> list[tuple[Document, list[float]]]:
        """Cut each text into the model's words, and score those by Eq. 5."""
        codec, device = self._codec, self._trained.device
        sources = [encode(self._trained, pair) for pair in pairs]
        words = list(map(codec.text_words, texts, map(codec.present, sources)))
        units, ids = zip(*map(codec.forced, words, sources), strict=True)
        source, target = pad([source.ids for source in sources]).to(device), pad(ids).to(device)
        by_piece = seq2seq.confidences(self._model, source, target).tolist()
        documents = map(Document.from_words, texts, words)
        return list(zip(documents, map(_by_word, units, by_piece), strict=True))

    def _skip(
        self, pair: Record, verdict: Verdict, words: Document, scores: list[float], rule: KeepRule
    ) -> Verdict:
        truth = _AS_WRITTEN if self._trained.tenses else {}
        own = [scores[words.word_at(start)] for start in verdict.document.starts]
        claims = torch.tensor(claim_confidences(verdict, own, truth, self._statistics))
        skipped = torch.rand_like(claims) > rule.logit(claims.clamp(min=TINY).log()).sigmoid()
        doubted = {
            i
            for i in skipped.nonzero()[:, 0].tolist()
            if not verdict.tokens[i].supported and claims[i] < 1
        }
        # Where texts state everything, an unbacked word beside a value is mostly a paraphrase.
        keep = self._statistics.slots.states_everything
        return without_spans(pair, with_faults(verdict, doubted), recast=True, keep_fields=keep)

    def _encoded(self, pair: Record, verdict: Verdict) -> tuple[Ids, Ids]:
        record, text = without_unstated(self._statistics, pair, verdict), verdict.document
        if self._trained.tenses:
            if torch.rand(()) < _NEUTRAL_SHARE:
                text = in_neutral_tense(text) or text
            statement = main_statement(text.words)
            record = in_tense(record, statement.tense if statement else None)
        codec = self._codec
        source = codec.encode_record(record)
        words = codec.text_words(text.text, codec.present(source))
        return source.ids, codec.encode_text(codec.units(words), source)


def _by_word(units: Sequence[str], by_piece: Sequence[float]) -> list[float]:
    """Multiply the scores of each word's pieces. A word past the model's limit scores 1."""
    scores: list[float] = []
    for i, unit in enumerate(units):
        if unit != CONTINUES:
            scores.append(1.0)
        scores[-1] *= by_piece[i] if i < len(by_piece) else 1.0
    return scores
