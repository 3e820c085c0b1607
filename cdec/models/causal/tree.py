"""Running a language model over a tree of tokens: many continuations of one prefix.

The whole tree lies in a single sequence, and a mask lets each token see only its ancestors. So what
texts share is computed and stored once, nothing is padded, and a wrong guess is just a dead branch.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface
from transformers.cache_utils import Cache, DynamicLayer

from cdec.errors import CdecError
from cdec.models.causal.families import refusal

ATTENTION = "cdec_grouped"  # the `attn_implementation` to load a network with
_SPARE = 512  # slots by which the cache grows
_MOST_TOKENS = 256  # in one forward pass


def _attend(
    _: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **options: Any
) -> tuple[Tensor, None]:
    """Treat heads that share keys as more queries; transformers would copy the cache for each."""
    _, heads, length, width = query.shape  # (1, H, T, D); keys and values are (1, K, slots, D)
    group = heads // key.shape[1]
    folded, mask = query.reshape(1, -1, group * length, width), mask.repeat(1, 1, group, 1)
    output = scaled_dot_product_attention(folded, key, value, mask, scale=options.get("scaling"))
    return output.reshape(1, heads, length, -1).transpose(1, 2).contiguous(), None


AttentionInterface.register(ATTENTION, _attend)


class _Layer(DynamicLayer):
    """A layer's keys and values in buffers, where `DynamicLayer` would copy all at each step."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.length = 0
        self._buffers: list[Tensor] = []

    def update(
        self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any
    ) -> tuple[Tensor, Tensor]:
        start, new = self.length, (key_states, value_states)  # each (1, H, T, D)
        self.length += key_states.shape[2]
        if not self._buffers or self.length > self._buffers[0].shape[2]:
            larger = [x.new_empty(*x.shape[:2], self.length + _SPARE, x.shape[3]) for x in new]
            for buffer, old in zip(larger, self._buffers, strict=False):
                buffer[:, :, :start] = old[:, :, :start]
            self._buffers = larger
        for buffer, x in zip(self._buffers, new, strict=True):
            buffer[:, :, start : self.length] = x
        return self._buffers[0][:, :, : self.length], self._buffers[1][:, :, : self.length]

    def get_seq_length(self) -> int:
        return self.length


class TokenTree:
    """A node is the number of a token's slot. `root` is the last token of the prefix.

    No branch may be longer than `context`, the prefix included.
    """

    def __init__(self, network: Any, prefix: Sequence[int], context: int) -> None:
        self._network, self._context = network, context
        self._layers = [_Layer() for _ in range(network.config.get_text_config().num_hidden_layers)]
        self._cache = Cache(layers=[*self._layers])
        self._seen: list[Tensor] = []  # for each node, the slots of itself and its ancestors
        self._unread: dict[tuple[int, int], int] = {}  # (parent, token): node
        self.root = self.add(-1, prefix)[-1]
        self.logits([self.root])

    def clear(self) -> None:
        """Cut the tree back to the prefix."""
        del self._seen[self.root + 1 :]
        self._unread.clear()
        for layer in self._layers:
            layer.length = self.root + 1

    def add(self, parent: int, ids: Sequence[int]) -> list[int]:
        """Hang a chain of tokens from a node, and return their nodes."""
        nodes = []
        for token in ids:
            parent = self._unread.setdefault((parent, token), len(self._seen) + len(self._unread))
            nodes.append(parent)
        return nodes

    def logits(self, nodes: Sequence[int]) -> Tensor:
        """Read the tokens added since the last call. Return the logits after some: (nodes, V)."""
        unread, wanted = list(self._unread), sorted(set(nodes))
        self._unread.clear()
        parts = [
            self._forward(unread[start : start + _MOST_TOKENS], wanted)
            for start in range(0, len(unread), _MOST_TOKENS)
        ]
        rows = {node: row for row, node in enumerate(wanted)}
        return torch.cat(parts)[[rows[node] for node in nodes]]

    def _forward(self, tokens: Sequence[tuple[int, int]], wanted: Sequence[int]) -> Tensor:
        start, end = len(self._seen), len(self._seen) + len(tokens)
        visible = torch.zeros(len(tokens), end, dtype=torch.bool)  # (T, slots)
        for node, ((parent, _), row) in enumerate(zip(tokens, visible, strict=True), start):
            if parent >= 0:
                row[: parent + 1] = self._seen[parent]
            row[node] = True
            self._seen.append(row[: node + 1])
        name, depths = self._network.name_or_path, visible.sum(1)
        if depths.max() > self._context:
            raise refusal(name, f"cdec runs it on at most {self._context} tokens, which is too few")
        device, dtype = self._network.device, self._network.dtype
        kept = [node - start for node in wanted if start <= node < end]
        output = self._network(
            input_ids=torch.tensor([[token for _, token in tokens]], device=device),
            position_ids=(depths - 1)[None].to(device),
            attention_mask=torch.where(visible, 0.0, -torch.inf)[None, None].to(device, dtype),
            cache=self._cache,
            logits_to_keep=torch.tensor(kept, dtype=torch.long, device=device),
            use_cache=True,
        )
        logits: Tensor = output.logits[0].float()
        if not logits.amax(-1).isfinite().all():  # else the likeliest token would be the first
            raise CdecError(f"{name}: its output is not finite (NaN or Inf); try --precision fp32")
        return logits
