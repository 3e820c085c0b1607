"""Loading a language model, and prompting it."""

import logging
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import torch

from cdec.errors import CdecError
from cdec.models import int8
from cdec.models.causal.chat import Chat
from cdec.models.causal.families import check_family, exact_context
from cdec.models.causal.greedy import FREE_TOKENS, Completion, decode
from cdec.models.causal.quantise import quantise
from cdec.models.causal.tree import ATTENTION, TokenTree
from cdec.models.devices import PRECISIONS
from cdec.models.pretrained.backbone import fetch_tokenizer, from_hub, library

logger = logging.getLogger(__name__)

_OWN = "its own precision"  # a model that was trained in bf16 can overflow fp16
_DTYPES = PRECISIONS | {"int8": "auto", _OWN: "auto"}


class LanguageModel:
    """`name` is on the Hugging Face hub, or is a folder. The weights load on first use."""

    def __init__(self, name: str, device: torch.device, precision: str | None = None) -> None:
        self.name, self._device = name, device
        if precision == "int8" and not int8.runs_on(device):
            raise CdecError("int8 needs an x86 CPU; give --cpu, or another --precision")
        usual = "int8" if int8.runs_on(device) else "fp32" if device.type == "cpu" else _OWN
        self._precision = precision or usual
        config = from_hub(library().AutoConfig, name)
        check_family(name, config)
        self._tokenizer = fetch_tokenizer(name)
        self.context = exact_context(config)

    @cached_property
    def network(self) -> Any:
        logger.info("loading %s in %s", self.name, self._precision)
        options = {"dtype": _DTYPES[self._precision], "attn_implementation": ATTENTION}
        network = from_hub(library().AutoModelForCausalLM, self.name, **options)
        if self._precision == "int8":
            quantise(network)
        return network.to(self._device)

    @cached_property
    def ends(self) -> frozenset[int]:
        """The tokens that end a text: the model's stop tokens, any special one, and line breaks."""
        stops = self.network.generation_config.eos_token_id
        special = (i for i, token in self._tokenizer.added_tokens_decoder.items() if token.special)
        spellings = self._tokenizer.batch_decode([[i] for i in range(len(self._tokenizer))])
        breaks = (i for i, text in enumerate(spellings) if text.startswith("\n"))
        return frozenset([*([stops] if isinstance(stops, int) else stops or ()), *special, *breaks])

    def encode(self, text: str, start: bool = False) -> list[int]:
        """Tokenise a text as text: the spelling of a special token does not become that token."""
        return list(
            self._tokenizer.encode(text, add_special_tokens=start, split_special_tokens=True)
        )

    def spell(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    def prefix(self, ids: Sequence[int]) -> "Prefix":
        return Prefix(self, ids)

    def chat(self, messages: Sequence[dict[str, str]]) -> Chat:
        return Chat(self.name, self._tokenizer, messages)


class Prefix:
    """The tokens that many prompts start with. The model reads them once."""

    @torch.inference_mode()
    def __init__(self, model: LanguageModel, ids: Sequence[int]) -> None:
        self._model = model
        self._tree = TokenTree(model.network, ids, model.context)

    @torch.inference_mode()
    def complete(
        self,
        prompts: Sequence[Sequence[int]],
        stops: Container[int],
        limit: int,
        base_prompt: Sequence[int] | None = None,
    ) -> list[Completion]:
        """Run `decode` on groups of prompts of like length."""
        order = sorted(range(len(prompts)), key=lambda i: len(prompts[i]))
        found: dict[int, Completion] = {}
        for start in range(0, len(order), FREE_TOKENS):
            group = order[start : start + FREE_TOKENS]
            completions = decode(self._tree, [prompts[i] for i in group], stops, limit, base_prompt)
            found.update(zip(group, completions, strict=True))
        return [found[i] for i in range(len(prompts))]

    @torch.inference_mode()
    def score(self, prompt: str, answers: Sequence[str]) -> list[float]:
        """Return the log probability of each answer after the prompt."""
        tree, encode = self._tree, self._model.encode
        tree.clear()
        tip = tree.add(tree.root, encode(prompt))[-1]
        ids = list(map(encode, answers))
        nodes = [node for own in ids for node in (tip, *tree.add(tip, own[:-1]))]
        logs = tree.logits(nodes).log_softmax(-1)[range(len(nodes)), list(chain(*ids))]
        return [part.sum().item() for part in logs.split(list(map(len, ids)))]
