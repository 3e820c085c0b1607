"""A pretrained language model as a writer, with a confidence for each word.

The base LM of confident decoding is the same model, asked about a record that it is not shown.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from cdec.chat.replies import without_reasoning
from cdec.errors import CdecError
from cdec.models.causal.families import refusal
from cdec.models.causal.greedy import FREE_TOKENS, Completion, Piece
from cdec.models.causal.model import LanguageModel
from cdec.options import Options
from cdec.records import Record
from cdec.results import Generation, Source, Token
from cdec.text.document import Document
from cdec.text.words import Tokeniser, starts_sentence
from cdec.writers.prompts import Prompts, sources_of
from cdec.writers.threshold import choose, weakest
from cdec.writers.writer import Request

logger = logging.getLogger(__name__)

_MOST_PIECES = 200  # of a text
_NO_RECORD = "(not shown)"
_REASONS = "reasons before it answers, which cdec does not run"


class LanguageModelWriter:
    """Leaves out each sentence that has a word under `threshold`.

    The base LM doubles the cost of a step, so it runs only for a threshold or for every one.
    """

    def __init__(self, model: LanguageModel, prompts: Prompts, options: Options) -> None:
        self._model, self._prompts = model, prompts
        self._threshold, self._keep_all = options.threshold, options.every_threshold
        self._chat = chat = model.chat(prompts.opening)
        if not without_reasoning(f"{chat.closing}…"):
            raise refusal(model.name, _REASONS)
        # For a record. A step may read some drafted tokens past a text's limit.
        self._room = model.context - len(chat.opening) - _MOST_PIECES - FREE_TOKENS
        if self._room < _MOST_PIECES:
            raise CdecError(
                f"{model.name}: the prompt fills the {model.context} tokens on which cdec runs it; "
                "give fewer --examples, or run it in a server and give --endpoint"
            )
        self._prefix = model.prefix(chat.opening)
        self._base = chat.rest(_NO_RECORD) if self._keep_all or self._threshold else None

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        prompts = {}
        for i, request in enumerate(requests):
            if question := self._prompts.question(request):
                if len(ids := self._chat.rest(question)) <= self._room:
                    prompts[i] = ids
                else:
                    logger.warning("id %r is too long for the language model", request.record.id)
        found = self._prefix.complete(
            [*prompts.values()], self._model.ends, _MOST_PIECES, self._base
        )
        texts: list[list[Generation]] = [[] for _ in requests]
        for i, completion in zip(prompts, found, strict=True):
            choices = self._choices(requests[i].record, completion)
            if text := choose(choices, self._threshold, self._keep_all):
                texts[i] = [text]
        return texts

    def _choices(self, record: Record, completion: Completion) -> Iterator[Generation]:
        """Yield the whole text, and then what is left as its least sure sentences go."""
        sentences = self._sentences(record, completion.pieces)
        if not completion.ended:
            del sentences[-1:]
            logger.warning("id %r: the language model was cut off, and loses a sentence", record.id)
        elif not sentences:
            logger.warning("id %r has no text from the language model", record.id)
        while sentences:
            tokens = tuple(token for sentence in sentences for token in sentence.tokens)
            score = sum(math.log(max(token.probability, 1e-30)) for token in tokens) / len(tokens)
            text = " ".join(sentence.text for sentence in sentences)
            yield Generation(id=record.id, text=text, tokens=tokens, score=score)
            sentences.remove(min(sentences, key=weakest))
            if not sentences:
                deleted = tuple(replace(token, deleted=True) for token in tokens)
                yield Generation(id=record.id, text="", tokens=deleted, score=score)

    def _sentences(self, record: Record, pieces: Sequence[Piece]) -> list[Generation]:
        ids = [piece.id for piece in pieces]
        written = self._model.spell(ids).replace("\n", " ")
        if without_reasoning(written) != written:
            raise refusal(self._model.name, _REASONS)
        document = Document.from_words(written, Tokeniser().split(written))  # markup and all
        ends = [len(self._model.spell(ids[:count])) for count in range(len(ids) + 1)]
        parts: list[list[Piece]] = [[] for _ in document.words]
        for piece, (start, end) in zip(pieces, pairwise(ends), strict=True):
            # A lone space, or a part of a character, counts towards the word that it leads to.
            first = min(document.word_at(min(start, end - 1)), len(parts) - 1)
            for i in (document.words_in(start, end) or [first]) if parts else ():
                parts[i].append(piece)
        tokens = list(map(_token, document.words, parts, sources_of(document, record)))
        starts = [i for i in range(len(tokens)) if _opens_sentence(document, i)]
        return [
            Generation(id=record.id, text=document.quote(a, b), tokens=tuple(tokens[a:b]), score=0)
            for a, b in pairwise([*starts, len(tokens)])
        ]


def _opens_sentence(document: Document, i: int) -> bool:
    return not i or (
        starts_sentence(document.words, i) and document.starts[i] > document.ends[i - 1]
    )


def _token(word: str, pieces: Sequence[Piece], source: Source | None) -> Token:
    bases = [piece.base_probability for piece in pieces if piece.base_probability is not None]
    return Token(
        token=word,
        confidence=math.prod(piece.confidence for piece in pieces),
        source=source,
        deleted=False,
        probability=math.prod(piece.probability for piece in pieces),
        attention=max((piece.attention for piece in pieces), default=0.0),
        base_probability=math.prod(bases) if bases else None,
    )
