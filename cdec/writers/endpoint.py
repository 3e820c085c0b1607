"""A writer that asks a server which speaks the OpenAI chat protocol."""

import logging
import os
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from cdec.errors import CdecError
from cdec.results import Generation
from cdec.text.document import Document
from cdec.text.markup import visible
from cdec.writers.prompts import Prompts, sources_of
from cdec.writers.writer import Request, certain_token

logger = logging.getLogger(__name__)

KEY_VARIABLE = "CDEC_API_KEY"
_TRIES, _AT_ONCE = 6, 4
_FIRST_WAIT, _LONGEST_WAIT, _TIMEOUT = 1.0, 600.0, 300.0  # seconds
_TRANSIENT = (408, 409, 429, 500, 502, 503, 504, 529)
_MOST_TOKENS = 400  # of a text


class EndpointWriter:
    """Sends at most `max_requests`, retries included. Later records get no text from it."""

    def __init__(self, url: str, model: str | None, prompts: Prompts, max_requests: int) -> None:
        self._url, self._shown = _chat_url(url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise CdecError(f"{KEY_VARIABLE} holds a character that no key has; set it again")
        self._options = {"temperature": 0, "max_tokens": _MOST_TOKENS}
        self._model = {"model": model} if model else {}
        self._prompts, self._max_requests = prompts, max_requests
        self._lock = Lock()
        self._not_before = 0.0  # a rate limit holds back every thread
        self.usage: Counter[str] = Counter()

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(self._write, requests))  # an error cancels those that wait

    def log_usage(self) -> None:
        counts = (self.usage[key] for key in ("requests", "prompt_tokens", "completion_tokens"))
        logger.info("the endpoint: %d requests, %d prompt tokens, %d completion tokens", *counts)
        if unsent := self.usage["unsent"]:
            logger.warning("%d requests were not sent; raise --max-requests", unsent)

    def _write(self, request: Request) -> list[Generation]:
        messages = self._prompts.messages(request)
        response = self._post(messages) if messages[-1]["content"] else None
        if response is None:
            return []
        # Chat models add Markdown unasked, and the verifier would not read what a tag hides.
        document = Document.from_text(" ".join(visible(self._content(response)).text.split()))
        tokens = tuple(map(certain_token, document.words, sources_of(document, request.record)))
        text = Generation(id=request.record.id, text=document.text, tokens=tokens, score=0.0)
        return [text] if tokens else []

    def _post(self, messages: list[dict[str, str]]) -> requests.Response | None:
        """Send one request, and again after a passing failure. Return None at the cap."""
        body: dict[str, Any] = {"messages": messages, **self._model, **self._options}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        for attempt in range(_TRIES):
            time.sleep(max(0, self._not_before - time.monotonic()))
            with self._lock:
                capped = self.usage["requests"] >= self._max_requests
                self.usage["unsent" if capped else "requests"] += 1
            if capped:
                return None
            wait = _FIRST_WAIT * 2**attempt
            try:  # a redirect would take the records to a host that the user did not name
                response = requests.post(
                    self._url, json=body, headers=headers, timeout=_TIMEOUT, allow_redirects=False
                )
            except requests.RequestException as error:
                failure = f"cannot be reached ({type(error).__name__})"
            else:
                if response.status_code == 200:
                    return response
                failure = f"answered {response.status_code}: {self._excerpt(response)}"
                wait = max(wait, _retry_after(response))
                if response.status_code not in _TRANSIENT or wait > _LONGEST_WAIT:
                    break
            with self._lock:
                self._not_before = max(self._not_before, time.monotonic() + wait)
        raise CdecError(
            f"{self._shown}: {failure}; check --endpoint, --endpoint-model and {KEY_VARIABLE}"
        )

    def _content(self, response: requests.Response) -> str:
        try:
            answer: Any = response.json()
            content = (answer["choices"][0]["message"]["content"] or "").strip()
            used = answer.get("usage") or {}
            with self._lock:
                for key in ("prompt_tokens", "completion_tokens"):
                    self.usage[key] += used.get(key) or 0
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CdecError(
                f"{self._shown}: answered with no chat completion: {self._excerpt(response)}"
            ) from None
        return str(content.encode(errors="replace").decode())  # JSON can hold half a surrogate pair

    def _excerpt(self, response: requests.Response) -> str:
        """Quote the start of an answer. Some servers repeat the key in their errors."""
        text = response.text.replace(self._key, "…") if self._key else response.text
        return repr(" ".join(text.split())[:200])


def _chat_url(url: str) -> tuple[str, str]:
    """Return the address to post to, and one for messages, without any password or query."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise CdecError("--endpoint is no URL; give one such as http://localhost:8080/v1")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    parts = parts._replace(path=f"{path}/chat/completions")
    return parts.geturl(), f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
