"""A trained model as a writer: batching, the search, and the way back to text."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

import torch

from cdec.models.batching import pad
from cdec.models.config import SENTENCES
from cdec.models.devices import PRECISIONS
from cdec.models.families import family_of, weighs_claims
from cdec.options import Options
from cdec.results import Generation
from cdec.search.beam import Hypothesis, beam_search
from cdec.search.omissions import Owing
from cdec.store.trained import Trained
from cdec.text.codec import COPY, Codec, EncodedRecord
from cdec.text.detokenise import realise
from cdec.text.piece_codec import ReadsPieces, WritesPieces
from cdec.writers.briefing import encode
from cdec.writers.writer import Request

logger = logging.getLogger(__name__)

_NAMES_SHOWN = 20
_UNITS_A_RECORD = 256  # a batch of longer records holds fewer of them
_PIECES_A_RECORD = 160  # a Transformer keeps each piece's keys for every layer


class ModelWriter:
    """Offers the search's texts. Unless it keeps sentences whole, it deletes unconfident words.

    Where another writer is to choose among them, there are twice a beam of texts.
    """

    def __init__(self, trained: Trained, options: Options) -> None:
        if options.lenpen is None:
            # The model's own was chosen for a search that rewards no fields.
            lenpen = 1 if options.faithful else trained.model.config.lenpen
            options = replace(options, lenpen=lenpen)
        self.trained, self.options = trained, options
        self._cut = self._empty = 0  # the records so far that were too long, and that had no words
        self._unknown: dict[str, None] = {}  # the first names of fields that training never saw

    def write(self, requests: Sequence[Request]) -> Sequence[Iterable[Generation]]:
        sources = [encode(self.trained, r.record, self.options.as_of) for r in requests]
        self._cut += sum(source.cut for source in sources)
        self._empty += sum(not source.units for source in sources)
        for name in (name for request in requests for name, _ in request.record.fields):
            if name not in self.trained.codec.fields.ids and len(self._unknown) <= _NAMES_SHOWN:
                self._unknown[name] = None
        if self.options.faithful:  # its constraints apply the threshold
            return self._narrow_beam_first(sources)
        if self.trained.model.config.form == SENTENCES:
            return self._candidates(sources)
        return self._candidates(sources, delete_below=self.options.threshold)

    def log_warnings(self) -> None:
        """Say what the model could not read of the records so far."""
        codec = self.trained.codec
        if self._unknown and not isinstance(codec, ReadsPieces):  # pieces can spell any name
            more = " and more" if len(self._unknown) > _NAMES_SHOWN else ""
            names = ", ".join(islice(self._unknown, _NAMES_SHOWN))
            logger.warning("fields never seen in training, read without names: %s%s", names, more)
        if self._cut:
            logger.warning(
                "%d records are longer than the model's limit of %d words; "
                "their longest values were cut",
                *(self._cut, codec.max_source),
            )
        if self._empty:
            logger.warning("%d records are empty, and so are their texts", self._empty)

    def _narrow_beam_first(self, sources: list[EncodedRecord]) -> list[Iterator[Generation]]:
        """Offer a narrow beam's texts. Search a record again only if its caller asks for more."""
        first = self.options.first_beam or self.trained.model.config.first_beam
        if not first or not self.options.nbest <= first < self.options.beam:
            return self._candidates(sources)
        narrow = [
            own[:first] for own in self._hypotheses(sources, replace(self.options, beam=first))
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
                found = self._hypotheses([sources[n] for n in batch], self.options)
                wide.update(zip(batch, found, strict=True))
            offered = [hypothesis.ids for hypothesis in narrow[i]]
            yield from (hypothesis for hypothesis in wide[i] if hypothesis.ids not in offered)

        return [self._realised(source, hypotheses(i), 0.0) for i, source in enumerate(sources)]

    def _candidates(
        self, sources: list[EncodedRecord], delete_below: float = 0.0
    ) -> list[Iterator[Generation]]:
        found = self._hypotheses(sources, self.options)
        return [self._realised(*pair, delete_below) for pair in zip(sources, found, strict=True)]

    def _hypotheses(self, sources: list[EncodedRecord], options: Options) -> list[list[Hypothesis]]:
        found: list[list[Hypothesis]] = [[] for _ in sources]
        dtype = PRECISIONS[options.precision or "fp32"]
        is_half = dtype != torch.float32
        for batch in _batches(sources, options, self.trained.codec):
            with torch.autocast(self.trained.device.type, dtype) if is_half else nullcontext():
                hypotheses = _search(self.trained, [sources[i] for i in batch], options)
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
            yield Generation(
                id=source.record.id, text=text, tokens=tokens, score=score, end_score=end
            )


def _batches(
    sources: Sequence[EncodedRecord], options: Options, codec: Codec
) -> Iterator[list[int]]:
    size, pieces = options.batch_size, isinstance(codec, WritesPieces)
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
    trained: Trained, sources: list[EncodedRecord], options: Options
) -> list[list[Hypothesis]]:
    codec, longest = trained.codec, options.max_len_b
    if longest is None:
        longest = max(codec.longest_output, options.min_len or 0)
    limits = []
    for source in sources:
        shortest = options.min_len
        if shortest is None:
            shortest = min(trained.model.config.min_len, len(source.units))
        most = int(options.max_len_a * len(source.units)) + longest
        limits.append((shortest, min(most, codec.most_ids)))
    ids = pad([source.ids for source in sources]).to(trained.device)
    config = trained.model.config
    decoding = family_of(config).decoding(trained.model, ids, options.calibrated)
    if weighs_claims(config) and options.calibrated and not options.faithful:
        from cdec.writers.owed import owed_ids  # the verifier's word lists load slowly

        if any(owed := [owed_ids(trained, source) for source in sources]):
            decoding = Owing(decoding, owed, ids.device)
    doubled = None
    if not options.allow_doubles and codec.subwords is None and not isinstance(codec, WritesPieces):
        # A copy mechanism stutters ("born 12 12"); a word is doubled only as in the record.
        copies = ids[..., COPY]
        doubled = copies[:, 1:] * (copies[:, 1:] == copies[:, :-1])
    constraints = None
    if options.faithful:
        from cdec.writers.constrained import constrain  # the verifier's word lists load slowly

        # Where claims are weighed, a word's confidence is known only once the text is finished.
        constraints = constrain(trained, sources, 0 if weighs_claims(config) else options.threshold)
    lengths = torch.tensor(limits, device=ids.device)
    chosen_later = options.faithful or config.form == SENTENCES
    count = 2 * options.beam if chosen_later else options.nbest
    return beam_search(decoding, lengths, options, doubled, constraints, count)
