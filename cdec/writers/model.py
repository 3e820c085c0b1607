"""A trained model as a writer: batching, the search, and the way back to text."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import torch

from cdec.models.batching import pad
from cdec.models.confidence import TINY
from cdec.models.config import SENTENCES
from cdec.models.families import family_of, weighs_claims
from cdec.records import Record
from cdec.results import Generation, Token
from cdec.search.beam import Hypothesis, beam_search
from cdec.search.omissions import Owing
from cdec.search.settings import Settings
from cdec.store.trained import Trained
from cdec.text.codec import COPY, Codec, EncodedRecord
from cdec.text.detokenise import Emitted, realise
from cdec.text.paragraphs import with_break_words
from cdec.text.piece_codec import WritesPieces
from cdec.text.vocabulary import UNK
from cdec.writers.briefing import encode
from cdec.writers.writer import Request

_UNITS_A_RECORD = 256  # a batch of longer records holds fewer of them
_PIECES_A_RECORD = 160  # a Transformer keeps each piece's keys for every layer


class ModelWriter:
    """Offers the search's texts. Unless it keeps sentences whole, it deletes unconfident words.

    Where another writer is to choose among them, there are twice a beam of texts.
    """

    def __init__(self, trained: Trained, settings: Settings) -> None:
        if settings.lenpen is None:
            # The model's own was chosen for a search that rewards no fields.
            lenpen = 1 if settings.faithful else trained.model.config.lenpen
            settings = replace(settings, lenpen=lenpen)
        self.trained, self.settings = trained, settings
        self.cut = self.empty = 0  # the records so far that were too long, and that had no words

    def write(self, requests: Sequence[Request]) -> Sequence[Iterable[Generation]]:
        sources = [encode(self.trained, r.record, self.settings.as_of) for r in requests]
        self.cut += sum(source.cut for source in sources)
        self.empty += sum(not source.units for source in sources)
        if self.settings.faithful:  # its constraints apply the threshold
            return self._narrow_beam_first(sources)
        if self.trained.model.config.form == SENTENCES:
            return self._candidates(sources)
        return self._candidates(sources, delete_below=self.settings.threshold)

    def _narrow_beam_first(self, sources: list[EncodedRecord]) -> list[Iterator[Generation]]:
        """Offer a narrow beam's texts. Search a record again only if its caller asks for more."""
        first = self.settings.first_beam or self.trained.model.config.first_beam
        if not first or not self.settings.nbest <= first < self.settings.beam:
            return self._candidates(sources)
        narrow = [
            own[:first] for own in self._hypotheses(sources, replace(self.settings, beam=first))
        ]
        wide: dict[int, list[Hypothesis]] = {}
        # The caller takes a text of each record in turn, and all have as many. So when one needs
        # the wide beam, the others that have no text left are likely to, and share its batch.
        used_up = {i for i, found in enumerate(narrow) if not found}

        def hypotheses(i: int) -> Iterator[Hypothesis]:
            yield from narrow[i][:-1]
            used_up.add(i)
            yield from narrow[i][-1:]
            if i not in wide:
                batch = sorted(used_up - wide.keys())
                found = self._hypotheses([sources[n] for n in batch], self.settings)
                wide.update(zip(batch, found, strict=True))
            offered = [hypothesis.ids for hypothesis in narrow[i]]
            yield from (hypothesis for hypothesis in wide[i] if hypothesis.ids not in offered)

        return [self._realised(source, hypotheses(i), 0.0) for i, source in enumerate(sources)]

    def _candidates(
        self, sources: list[EncodedRecord], delete_below: float = 0.0
    ) -> list[Iterator[Generation]]:
        found = self._hypotheses(sources, self.settings)
        return [self._realised(*pair, delete_below) for pair in zip(sources, found, strict=True)]

    def _hypotheses(
        self, sources: list[EncodedRecord], settings: Settings
    ) -> list[list[Hypothesis]]:
        found: list[list[Hypothesis]] = [[] for _ in sources]
        for batch in _batches(sources, settings, self.trained.codec):
            hypotheses = _search(self.trained, [sources[i] for i in batch], settings)
            for i, best in zip(batch, hypotheses, strict=True):
                found[i] = best
        return found

    def _realised(
        self, source: EncodedRecord, found: Iterable[Hypothesis], threshold: float
    ) -> Iterator[Generation]:
        codec = self.trained.codec
        for score, output, end in found:
            units = codec.decode([emitted.id for emitted in output], source)
            text, tokens = realise(codec, source, units, output, threshold)
            yield Generation(id=source.record.id, text=text, tokens=tokens, score=score, _end=end)


def _batches(
    sources: Sequence[EncodedRecord], settings: Settings, codec: Codec
) -> Iterator[list[int]]:
    size, pieces = settings.batch_size, isinstance(codec, WritesPieces)
    room = size * (_PIECES_A_RECORD if pieces else _UNITS_A_RECORD)
    order = sorted(range(len(sources)), key=lambda i: -len(sources[i].ids))
    order = [i for i in order if sources[i].units]
    start = 0
    while start < len(order):
        count = max(1, min(size, room // len(sources[order[start]].ids)))
        yield order[start : start + count]
        start += count


@torch.inference_mode()
def _search(
    trained: Trained, sources: list[EncodedRecord], settings: Settings
) -> list[list[Hypothesis]]:
    codec, longest = trained.codec, settings.max_len_b
    if longest is None:
        longest = max(codec.longest_output, settings.min_len or 0)
    limits = []
    for source in sources:
        shortest = settings.min_len
        if shortest is None:
            shortest = min(trained.model.config.min_len, len(source.units))
        most = int(settings.max_len_a * len(source.units)) + longest
        limits.append((shortest, min(most, codec.most_ids)))
    ids = pad([source.ids for source in sources]).to(trained.device)
    config = trained.model.config
    decoding = family_of(config).decoding(trained.model, ids, settings.calibrated)
    if weighs_claims(config) and settings.calibrated and not settings.faithful:
        from cdec.writers.owed import owed_ids  # the verifier's word lists load slowly

        if any(owed := [owed_ids(trained, source) for source in sources]):
            decoding = Owing(decoding, owed, ids.device)
    doubled = None
    if (
        not settings.allow_doubles
        and codec.subwords is None
        and not isinstance(codec, WritesPieces)
    ):
        # A copy mechanism stutters ("born 12 12"); a word is doubled only as in the record.
        copies = ids[..., COPY]
        doubled = copies[:, 1:] * (copies[:, 1:] == copies[:, :-1])
    constraints = None
    if settings.faithful:
        from cdec.writers.constrained import constrain  # the verifier's word lists load slowly

        # Where claims are weighed, a word's confidence is known only once the text is finished.
        constraints = constrain(
            trained, sources, 0 if weighs_claims(config) else settings.threshold
        )
    lengths = torch.tensor(limits, device=ids.device)
    chosen_later = settings.faithful or config.form == SENTENCES
    count = 2 * settings.beam if chosen_later else settings.nbest
    return beam_search(decoding, lengths, settings, doubled, constraints, count)


@torch.inference_mode()
def force(
    trained: Trained, records: Sequence[Record], texts: Sequence[str]
) -> list[tuple[Token, ...]]:
    """Score the words of given texts by forced decoding. A word the model lacks scores 0."""
    codec = replace(trained.codec, max_target=sys.maxsize)
    sources = [encode(trained, record) for record in records]
    if codec.tokeniser.paragraphs:
        texts = list(map(with_break_words, texts))
    as_written = replace(codec.tokeniser, paragraphs=False)  # callers look the words up in a text
    words = list(map(as_written.split_like, texts, map(codec.present, sources)))
    units, ids_of = zip(*map(codec.forced, words, sources), strict=True)
    targets = pad(ids_of).to(trained.device)  # (B, T)
    read = pad([source.ids for source in sources]).to(trained.device)
    decoding = family_of(trained.model.config).decoding(trained.model, read)
    steps = []
    for ids in targets.split(1, 1):
        weights = decoding.weights()[:, 0]
        probability = weights.gather(1, ids) / weights.sum(1, keepdim=True).clamp(min=TINY)
        step = torch.cat([probability, *decoding.advance(torch.zeros_like(ids), ids)], 1)
        step[:, :2] *= ids != UNK
        steps.append(step)
    results = []
    for i, rows in enumerate(torch.stack(steps, 1).tolist()):
        unread = [[0.0] * len(rows[0])] * len(units[i])  # past the most that the model can take in
        output = [
            Emitted.of(UNK, row) for row in (rows[: len(ids_of[i]) - 1] + unread)[: len(unread)]
        ]
        tokens = realise(codec, sources[i], units[i], output)[1]
        written = [word for word in words[i] if word not in codec.tokeniser.breaks]
        results.append(tuple(replace(t, token=w) for t, w in zip(tokens, written, strict=True)))
    return results
