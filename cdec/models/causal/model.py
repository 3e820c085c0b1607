"""Loading a language model, and prompting it."""

import logging
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import torch

from cdec.errors import CdecError
from cdec.models import int8
from cdec.models.backbone import fetch_tokenizer, from_hub, library
from cdec.models.causal.greedy import FREE_TOKENS, Completion, decode
from cdec.models.causal.quantise import quantise
from cdec.models.causal.tree import ATTENTION, TokenTree

logger = logging.getLogger(__name__)

_DTYPES = {"int8": "auto", "fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_CONTENT = "\ue000"  # stands for a message's content while the chat template is applied


class LanguageModel:
    """`name` is on the Hugging Face hub, or is a folder. The weights load on first use."""

    def __init__(self, name: str, device: torch.device, precision: str | None = None) -> None:
        self.name, self._device = name, device
        if precision == "int8" and not int8.runs_on(device):
            raise CdecError("int8 needs an x86 CPU; give --cpu, or another --precision")
        usual = "int8" if int8.runs_on(device) else "fp32" if device.type == "cpu" else "fp16"
        self._precision = precision or usual
        self._config = from_hub(library().AutoConfig, name)
        if self._config.is_encoder_decoder:
            raise CdecError(
                f"{name}: is an encoder-decoder; give a causal language model, or train this one "
                "with cdec-train --arch seq2seq"
            )
        self._tokenizer = fetch_tokenizer(name)
        self.context: int = getattr(self._config.get_text_config(), "max_position_embeddings", 2048)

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
        """The tokens that end a text: the special ones, and line breaks."""
        spellings = self._tokenizer.batch_decode([[i] for i in range(len(self._tokenizer))])
        breaks = (i for i, text in enumerate(spellings) if text.startswith("\n"))
        return frozenset([*self._tokenizer.all_special_ids, *breaks])

    def encode(self, text: str, start: bool = False) -> list[int]:
        """Tokenise a text as text: the spelling of a special token does not become that token."""
        return list(
            self._tokenizer.encode(text, add_special_tokens=start, split_special_tokens=True)
        )

    def spell(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    def prefix(self, ids: Sequence[int]) -> "Prefix":
        return Prefix(self, ids)

    def encode_chat(self, messages: Sequence[dict[str, str]]) -> tuple[list[int], list[int]]:
        """Return the tokens before and after the content of the user's message that comes next."""
        if not self._tokenizer.chat_template:
            raise CdecError(f"{self.name}: has no chat template; give an instruction-tuned model")
        roles = [message["role"] for message in messages] + ["user"]
        frame = self._tokenizer.apply_chat_template(
            [{"role": role, "content": _CONTENT} for role in roles],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        before, *between, after = (
            self._tokenizer.encode(part, add_special_tokens=False) for part in frame.split(_CONTENT)
        )
        for message, part in zip(messages, between, strict=True):
            before += self.encode(message["content"]) + part
        return before, after


class Prefix:
    """The tokens that many prompts start with. The model reads them once."""

    @torch.inference_mode()
    def __init__(self, model: LanguageModel, ids: Sequence[int]) -> None:
        self._model = model
        self._tree = TokenTree(model.network, ids)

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
