"""A writer that asks a server which speaks the OpenAI chat protocol."""

import logging
from collections.abc import Sequence

from cdec.chat.client import Capped, ChatClient, Messages, NoAnswer
from cdec.errors import CdecError
from cdec.options import Options
from cdec.results import Generation
from cdec.text.document import Document
from cdec.text.markup import visible
from cdec.writers.prompts import Prompts, sources_of
from cdec.writers.writer import Request, certain_token

logger = logging.getLogger(__name__)


class EndpointWriter:
    """Sends at most `max_requests`, retries included.

    With `faithful`, later records are left to the fallback. Otherwise they are an error.
    """

    def __init__(self, prompts: Prompts, options: Options) -> None:
        url, model = options.endpoint or "", options.endpoint_model
        self._client = ChatClient(url, model, options.max_requests)
        self._prompts, self._has_fallback = prompts, options.faithful
        self.usage = self._client.usage

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        return self._client.map(self._write, requests)

    def log_usage(self) -> None:
        self._client.log_usage()
        if textless := self.usage["textless"]:
            logger.warning("%d requests gave no text", textless)
        if unsent := self.usage["unsent"]:
            logger.warning("%d requests were not sent; raise --max-requests", unsent)

    def _write(self, request: Request) -> list[Generation]:
        messages, record = self._prompts.messages(request), request.record
        if not messages[-1]["content"]:
            return []
        try:
            document = self._ask(messages)
        except Capped:
            if not self._has_fallback:
                message = f"id {record.id!r} has no text, since {self._client.spent()}"
                raise CdecError(message) from None
            self._client.count("unsent")
            return []
        except NoAnswer as cause:
            self._client.count("textless")
            logger.warning("id %r has no text from the endpoint, which %s", record.id, cause)
            return []
        tokens = tuple(map(certain_token, document.words, sources_of(document, record)))
        return [Generation(id=record.id, text=document.text, tokens=tokens, score=0.0)]

    def _ask(self, messages: Messages) -> Document:
        answer = self._client.ask(messages, control=self._prompts.opening[:-1])
        # Chat models add Markdown unasked, and the verifier would not read what a tag hides.
        document = Document.from_text(" ".join(visible(answer).text.split()))
        if not document.words:
            raise NoAnswer("gave an empty answer")
        return document
