"""From records to generations: batching, the search, and the way back to text."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from cdec.models.batching import pad
from cdec.models.confidence import TINY
from cdec.models.decoding import PointerDecoding
from cdec.records import Record
from cdec.results import Generation, Token
from cdec.search.beam import Hypothesis, beam_search
from cdec.search.settings import Settings
from cdec.store.trained import Trained
from cdec.text.codec import COPY, EncodedRecord
from cdec.text.realising import Emitted, realise
from cdec.text.vocabulary import UNK

_UNITS_A_RECORD = 256  # a batch of longer records holds fewer of them


def generate(
    trained: Trained, sources: Sequence[EncodedRecord], settings: Settings
) -> list[Generation]:
    """One for each source, in order. A record with no words gets an empty text."""
    if settings.lenpen is None:
        settings = replace(settings, lenpen=trained.model.config.lenpen)
    found: list[list[Hypothesis]] = [[] for _ in sources]
    for batch in _batches(sources, settings.batch_size):
        hypotheses = _search(trained, [sources[i] for i in batch], settings)
        for i, best in zip(batch, hypotheses, strict=True):
            found[i] = best
    return [_generation(trained, *pair, settings) for pair in zip(sources, found, strict=True)]


def _batches(sources: Sequence[EncodedRecord], size: int) -> Iterator[list[int]]:
    order = sorted(range(len(sources)), key=lambda i: -len(sources[i].ids))
    order = [i for i in order if sources[i].units]
    start = 0
    while start < len(order):
        count = max(1, min(size, size * _UNITS_A_RECORD // len(sources[order[start]].ids)))
        yield order[start : start + count]
        start += count


@torch.inference_mode()
def _search(
    trained: Trained, sources: list[EncodedRecord], settings: Settings
) -> list[list[Hypothesis]]:
    longest = settings.max_len_b
    if longest is None:
        longest = max(trained.codec.longest_text, settings.min_len or 0)
    limits = []
    for source in sources:
        shortest = settings.min_len
        if shortest is None:
            shortest = min(trained.model.config.min_len, len(source.units))
        limits.append((shortest, int(settings.max_len_a * len(source.units)) + longest))
    ids = pad([source.ids for source in sources]).to(trained.device)
    decoding = PointerDecoding(trained.model, ids, settings.calibrated)
    doubled = None
    if not settings.allow_doubles and trained.codec.subwords is None:
        # A copy mechanism stutters ("born 12 12"); a word is doubled only as in the record.
        copies = ids[..., COPY]
        doubled = copies[:, 1:] * (copies[:, 1:] == copies[:, :-1])
    return beam_search(decoding, torch.tensor(limits, device=ids.device), settings, doubled)


def _generation(
    trained: Trained, source: EncodedRecord, hypotheses: list[Hypothesis], settings: Settings
) -> Generation:
    codec, results = trained.codec, []
    for score, output, end in hypotheses or [Hypothesis(0.0, [], 0.0)]:
        units = [codec.unit(emitted.id, source) for emitted in output]
        text, tokens = realise(codec, source, units, output, settings.threshold)
        results.append(
            Generation(id=source.record.id, text=text, tokens=tokens, score=score, _end=end)
        )
    return replace(results[0], alternatives=tuple(results[1:]))


@torch.inference_mode()
def force(
    trained: Trained, records: Sequence[Record], texts: Sequence[str]
) -> list[tuple[Token, ...]]:
    """The model's evidence for the words of given texts. A word it cannot write has none."""
    codec = replace(trained.codec, max_target=sys.maxsize)
    sources = [codec.encode_record(record) for record in records]
    words = list(map(codec.tokeniser.split_like, texts, map(codec.present, sources)))
    units = list(map(codec.units, words))
    targets = pad(list(map(codec.encode_text, units, sources))).to(trained.device)  # (B, T)
    decoding = PointerDecoding(trained.model, pad([s.ids for s in sources]).to(trained.device))
    steps = []
    for ids in targets.split(1, 1):
        weights = decoding.weights()[:, 0]
        probability = weights.gather(1, ids) / weights.sum(1, keepdim=True).clamp(min=TINY)
        step = torch.cat([probability, *decoding.advance(torch.zeros_like(ids), ids)], 1)
        step[:, :2] *= ids != UNK
        steps.append(step)
    results = []
    for i, rows in enumerate(torch.stack(steps, 1).tolist()):
        output = [Emitted.of(UNK, row) for row in rows[: len(units[i])]]
        tokens = realise(codec, sources[i], units[i], output)[1]
        results.append(tuple(replace(t, token=w) for t, w in zip(tokens, words[i], strict=True)))
    return results
