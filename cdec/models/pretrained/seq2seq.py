"""A pretrained encoder-decoder, plain or confident, and its losses.

The base LM is the same decoder with the record hidden. docs/method.md has the reasoning.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cdec.models.confidence import TINY, log_confidences, moved_share, precise
from cdec.models.config import ModelConfig
from cdec.models.paper.objective import Loss, Variational
from cdec.models.pretrained.bert_encoder import read_pieces
from cdec.models.pretrained.piece_pointer import PiecePointer
from cdec.text.piece_codec import OWNER, PIECE
from cdec.text.pieces import Pieces
from cdec.text.vocabulary import EOS, PAD, RESERVED

_CACHED_PIECES = 512  # for each thread
_BASE_SHARE = 0.25


class PieceMemory(NamedTuple):
    states: Tensor  # (B, P, D)
    real: Tensor  # (B, P)
    pieces: Tensor  # (B, P): the tokeniser's ids
    copyable: Tensor  # (B, P): the pieces of values, and the end symbol


class Seq2Seq(nn.Module):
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
        self.register_buffer("special", torch.zeros(size, dtype=torch.bool))

    def learn_pieces(self, pieces: Pieces) -> None:
        ids = range(len(self.special))
        self.special.copy_(torch.tensor([i in pieces.special or i >= pieces.size for i in ids]))

    def encode(self, source: Tensor) -> PieceMemory:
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
        return PieceMemory(states, real, pieces, source[..., OWNER] >= RESERVED)

    def hidden_record(self, count: int, device: torch.device) -> PieceMemory:
        """What the base LM reads, `count` times: the end symbol alone."""
        nothing = torch.full((1, 1, OWNER + 1), self.end + RESERVED, device=device)
        return PieceMemory(*(part.expand(count, *part.shape[1:]) for part in self.encode(nothing)))

    def pieces_of(self, ids: Tensor) -> Tensor:
        """Output ids -> the tokeniser's."""
        return torch.where(ids == EOS, self.end, (ids - RESERVED).clamp(min=0))

    def run(self, memory: PieceMemory, inputs: Tensor, **options: Any) -> Any:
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
        self, words: Tensor, memory: PieceMemory, inputs: Tensor, output: Any, rows: Tensor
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

    def log_probabilities(self, memory: PieceMemory, target: Tensor) -> Tensor:
        """(B, T) output ids -> (N, V), a row for each that is not padding."""
        prompt = target.new_tensor(self.prompt).expand(len(target), -1)
        inputs = torch.cat([prompt, self.pieces_of(target[:, :-1])], 1)
        output = self.run(memory, inputs, use_cache=False)
        rows = F.pad(target != PAD, (len(self.prompt) - 1, 0))
        logits = precise(output.logits[rows])
        if self.pointer is None:
            return logits.log_softmax(-1)
        return (self.with_copies(logits.softmax(-1), memory, inputs, output, rows) + TINY).log()


def likelihood_loss(model: Seq2Seq, source: Tensor, target: Tensor) -> Loss:
    wanted = model.pieces_of(target[target != PAD])
    nll = F.nll_loss(model.log_probabilities(model.encode(source), target), wanted, reduction="sum")
    return Loss(nll, nll.detach(), (target != PAD).sum())


def joint_loss(
    model: Seq2Seq, source: Tensor, target: Tensor, _: Variational | None = None
) -> Loss:
    """Eq. 11. The phrases to skip are chosen before this, by `confident/subsequences.py`.

    The base LM costs as much as the model and has little to learn, so its term and κ's are
    estimated on a part of the batch.
    """
    real = target != PAD
    wanted = model.pieces_of(target[real])
    logs = model.log_probabilities(model.encode(source), target)
    total = nll = F.nll_loss(logs, wanted, reduction="sum")

    texts = math.ceil(len(target) * _BASE_SHARE) if model.training else len(target)
    lengths = real[:texts].sum(1)
    logs, wanted = (x[: int(lengths.sum())] for x in (logs.detach(), wanted))
    base = _base_logs(model, target[:texts, : int(lengths.max())])
    if base is not None:
        total = total + F.nll_loss(base, wanted, reduction="sum")
    if model.kappa is not None:
        given, without = logs.exp(), None if base is None else base.detach().exp()
        score = given[:, :1] if without is None else moved_share(given, without)
        every = log_confidences(model.config.formula, score, given, without)
        calibrated = logs + model.kappa * every  # Eq. 10
        total = total + F.cross_entropy(calibrated, wanted, reduction="sum")
    return Loss(total, nll.detach(), real.sum())


@torch.no_grad()
def confidences(model: Seq2Seq, source: Tensor, target: Tensor) -> Tensor:
    """(B, T): Eq. 5 for each piece of the texts, after all the pieces before it; 1 for padding."""
    real = target != PAD
    wanted = model.pieces_of(target[real])[:, None]
    given = model.log_probabilities(model.encode(source), target).exp_()
    found = given.gather(1, wanted)
    if (base := _base_logs(model, target)) is not None:
        without = base.exp_()
        found = model.config.formula(moved_share(given, without), found, without.gather(1, wanted))
    return found.new_ones(target.shape).masked_scatter_(real, found)


def _base_logs(model: Seq2Seq, target: Tensor) -> Tensor | None:
    if not model.config.base_lm:
        return None
    return model.log_probabilities(model.hidden_record(len(target), target.device), target)
