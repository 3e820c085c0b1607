"""Turning messages into the tokens that a model's chat template makes of them."""

import re
from collections.abc import Sequence
from typing import Any

from cdec.errors import CdecError
from cdec.models.causal.families import refusal

_QUESTION = "\ue000question\ue000"  # stands for the last message while the template is applied


class Chat:
    """Some messages, and then one of the user's that differs from prompt to prompt.

    Each prompt is `opening + rest(question)`. `closing` is the text after the question.
    """

    def __init__(self, name: str, tokenizer: Any, messages: Sequence[dict[str, str]]) -> None:
        if not tokenizer.chat_template:
            raise CdecError(f"{name}: has no chat template; give an instruction-tuned model")
        self._tokenizer = tokenizer
        added = tokenizer.added_tokens_decoder
        special = [re.escape(token.content) for token in added.values() if token.special]
        self._special = re.compile("|".join(special) or "(?!)")
        inert = [message | {"content": self._inert(message["content"])} for message in messages]
        try:
            frame = tokenizer.apply_chat_template(
                [*inert, {"role": "user", "content": _QUESTION}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
        except Exception as error:  # a template can raise anything
            raise refusal(name, f"its chat template fails with {str(error)[:80]!r}") from error
        if frame.count(_QUESTION) != 1 or any(m["content"].strip() not in frame for m in inert):
            raise refusal(name, "its chat template drops or changes a message")
        self._before, self.closing = frame.split(_QUESTION)
        # A tokeniser first cuts a text at its added tokens, so no question can alter what precedes.
        ids = self._encode(self._before)
        last = max((i for i, token in enumerate(ids) if token in added), default=0)
        self.opening = ids[: last + 1]

    def rest(self, question: str) -> list[int]:
        """The prompt is tokenised whole, since its parts alone may be cut in other places."""
        prompt = self._before + self._inert(question) + self.closing
        return self._encode(prompt)[len(self.opening) :]

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _inert(self, text: str) -> str:
        """Put a space into the spelling of each special token, so that it stays text."""
        return self._special.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)
