"""A pretrained encoder-decoder, plain or confident, and its losses.

The base LM is the same decoder with the record hidden. docs/pretrained.md has the reasoning.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cdec.models.bert_encoder import read_pieces
from cdec.models.confidence import TINY, log_confidences, moved_share, precise
from cdec.models.config import ModelConfig
from cdec.models.objective import Loss, Variational, sampler_for
from cdec.models.piece_pointer import PiecePointer
from cdec.models.sampling import draw_at_once
from cdec.text.piece_codec import OWNER, PIECE
from cdec.text.pieces import Pieces
from cdec.text.vocabulary import EOS, PAD, RESERVED

_CACHED_PIECES = 512  # for each thread


class Memory(NamedTuple):
    states: Tensor  # (B, P, D)
    real: Tensor  # (B, P)
    pieces: Tensor  # (B, P): the tokeniser's ids
    copyable: Tensor  # (B, P): the pieces of values, and the end symbol


class Seq2Seq(nn.Module):
    word_start: Tensor  # (V,)
    special: Tensor  # (V,): pieces that spell nothing

    def __init__(self, config: ModelConfig, backbone: Any) -> None:
        super().__init__()
        assert config.backbone
        self.config = config
        self.backbone = backbone
        self.prompt: list[int] = config.backbone["prompt"]
        self.end: int = config.backbone["end"]
        self.kappa = nn.Parameter(torch.zeros(())) if config.calibrated else None
        size, width = backbone.get_output_embeddings().weight.shape
        self.pointer = PiecePointer(width) if config.copies_pieces else None
        for name in ("word_start", "special"):
            self.register_buffer(name, torch.zeros(size, dtype=torch.bool))

    def learn_pieces(self, pieces: Pieces) -> None:
        ids = range(len(self.special))
        self.special.copy_(torch.tensor([i in pieces.special or i >= pieces.size for i in ids]))
        self.word_start.copy_(torch.tensor([i == self.end or pieces.starts_word(i) for i in ids]))

    def encode(self, source: Tensor) -> Memory:
        encoder, (b, p, _) = self.backbone.get_encoder(), source.shape
        real = source[..., PIECE] != PAD
        # On a CPU, a few records at a time stay in the cache, and need less padding.
        size = max(1, _CACHED_PIECES * torch.get_num_threads() // p) if source.is_cpu else b
        parts = []
        for part, lengths in zip(source.split(size), real.sum(1).split(size), strict=True):
            longest = int(lengths.max())
            parts.append(F.pad(read_pieces(encoder, part[:, :longest])[0], (0, 0, 0, p - longest)))
        states = torch.cat(parts)
        pieces = (source[..., PIECE] - RESERVED).clamp(min=0)
        return Memory(states, real, pieces, source[..., OWNER] >= RESERVED)

    def hidden_record(self, count: int, device: torch.device) -> Memory:
        """What the base LM reads, `count` times: the end symbol alone."""
        nothing = torch.full((1, 1, OWNER + 1), self.end + RESERVED, device=device)
        return Memory(*(part.expand(count, *part.shape[1:]) for part in self.encode(nothing)))

    def pieces_of(self, ids: Tensor) -> Tensor:
        """Output ids -> the tokeniser's."""
        return torch.where(ids == EOS, self.end, (ids - RESERVED).clamp(min=0))

    def run(self, memory: Memory, inputs: Tensor, **options: Any) -> Any:
        """Decode (B·K, T) pieces, where rows b·K to b·K + K - 1 belong to record b."""
        from transformers.modeling_outputs import BaseModelOutput

        return self.backbone(
            encoder_outputs=BaseModelOutput(memory.states),
            attention_mask=memory.real.long(),
            decoder_input_ids=inputs,
            decoder_attention_mask=None if "cache" in options else torch.ones_like(inputs),
            output_hidden_states=self.pointer is not None,
            **options,
        )

    def with_copies(
        self, words: Tensor, memory: Memory, inputs: Tensor, output: Any, rows: Tensor
    ) -> Tensor:
        """Eq. 8. `words` (N, V) is the softmax of `run`'s `output` at the (B·K, T) mask `rows`."""
        assert self.pointer
        inputs, rows = (x.reshape(len(memory.real), -1) for x in (inputs, rows))  # (B, K·T)
        hidden = output.decoder_hidden_states[-1].reshape(*inputs.shape, -1)
        generate, copied = self.pointer(
            hidden, inputs, memory.states, memory.pieces, memory.copyable
        )
        pieces = memory.pieces[:, None].expand_as(copied)
        mixed: Tensor = (words * generate[rows]).scatter_add(1, pieces[rows], copied[rows])
        return mixed

    def log_probabilities(self, memory: Memory, target: Tensor) -> Tensor:
        """(B, T) output ids -> (N, V), a row for each that is not padding."""
        prompt = target.new_tensor(self.prompt).expand(len(target), -1)
        inputs = torch.cat([prompt, self.pieces_of(target[:, :-1])], 1)
        output = self.run(memory, inputs, use_cache=False)
        rows = F.pad(target != PAD, (len(self.prompt) - 1, 0))
        logits = precise(output.logits[rows])
        if self.pointer is None:
            return logits.log_softmax(-1)
        return (self.with_copies(logits.softmax(-1), memory, inputs, output, rows) + TINY).log()


class _Terms(NamedTuple):
    """For each of the N target pieces."""

    log_model: Tensor
    log_base: Tensor
    log_confidence: Tensor  # Eq. 5; it has no gradient
    log_calibrated: Tensor  # Eq. 10; only κ has a gradient here


def likelihood_loss(model: Seq2Seq, source: Tensor, target: Tensor) -> Loss:
    wanted = model.pieces_of(target[target != PAD])
    nll = F.nll_loss(model.log_probabilities(model.encode(source), target), wanted, reduction="sum")
    return Loss(nll, nll.detach(), (target != PAD).sum())


def confident_loss(
    model: Seq2Seq, source: Tensor, target: Tensor, variational: Variational | None
) -> Loss:
    """Eq. 11, on subsequences drawn by Eq. 14; or on the whole target if `variational` is None.

    Q is only a proposal here: it has no gradient, so Eq. 19's terms in log Q drop out.
    """
    memory = model.encode(source)
    share = torch.ones(len(target), device=target.device)
    if variational is not None:
        target, share = _subsequences(model, memory, target, variational)
        memory = Memory(*(part.repeat_interleave(variational.samples, 0) for part in memory))
    terms = _terms(model, memory, target)
    share = share[:, None].expand_as(target)[target != PAD]
    total = -((terms.log_calibrated + terms.log_model + terms.log_base) * share).sum()
    return Loss(total, -(terms.log_model.detach() * share).sum(), share.sum())


def _terms(model: Seq2Seq, memory: Memory, target: Tensor) -> _Terms:
    wanted = model.pieces_of(target[target != PAD])[:, None]
    logs = model.log_probabilities(memory, target)
    log_model = logs.gather(1, wanted)[:, 0]
    log_base, every = torch.zeros_like(log_model), logs.detach()
    if model.config.base_lm:
        base = model.log_probabilities(model.hidden_record(len(target), target.device), target)
        log_base = base.gather(1, wanted)[:, 0]
        given, without = logs.detach().exp(), base.detach().exp()
        every = log_confidences(model.config.formula, moved_share(given, without), given, without)
    log_calibrated = log_model.detach()
    if model.kappa is not None:
        calibrated = (logs.detach() + model.kappa * every).log_softmax(-1)
        log_calibrated = calibrated.gather(1, wanted)[:, 0]
    return _Terms(log_model, log_base, every.gather(1, wanted)[:, 0], log_calibrated)


@torch.no_grad()
def _subsequences(
    model: Seq2Seq, memory: Memory, target: Tensor, variational: Variational
) -> tuple[Tensor, Tensor]:
    """(B·K, R) samples, which keep or skip whole words; and the (B·K,) weight of each.

    A word's confidence is taken after all the words before it, kept or not, so one pass serves.
    """
    real = target != PAD
    starts = model.word_start[model.pieces_of(target)] & real
    word = (starts.cumsum(1) - 1).clamp(min=0)  # (B, T)
    logs = _terms(model, memory, target).log_confidence
    logs = logs.new_zeros(target.shape).masked_scatter_(real, logs)
    confidences = torch.zeros_like(logs).scatter_add_(1, word, logs).exp()
    sampler = sampler_for(variational, word[:, -1], target.shape[1])
    kept_words, valid = draw_at_once(sampler, confidences, word[:, -1])
    kept = kept_words.gather(2, word[:, None].expand_as(kept_words)) & real[:, None]  # (B, K, T)
    order = (~kept).to(torch.uint8).argsort(dim=-1, stable=True)
    samples = torch.where(kept, target[:, None], PAD).gather(2, order).flatten(0, 1)
    return samples[:, : int(kept.sum(-1).max())], (valid / valid.sum(1, keepdim=True)).flatten()
