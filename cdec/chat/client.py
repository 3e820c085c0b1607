"""Sending chat requests, with retries, and within a cap."""

import logging
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any, TypeVar

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from cdec.chat.address import KEY_VARIABLE, Address
from cdec.chat.replies import without_reasoning
from cdec.errors import CdecError

logger = logging.getLogger(__name__)

_TRIES, _AT_ONCE = 6, 4
_FIRST_WAIT, _LONGEST_WAIT = 1.0, 600.0  # seconds
_TRANSIENT = (408, 409, 429, 500, 502, 503, 504, 529)
_BAD_REQUEST = (400, 413, 422)
# No parameter suits every server, so one that a server refuses is left out from then on.
_PARAMETERS = {"temperature": 0, "max_completion_tokens": 4000}  # the limit counts reasoning too
_FINISHED = re.compile("stop|eos|end", re.IGNORECASE)  # in servers' names for a natural end

Messages = Sequence[dict[str, str]]


T = TypeVar("T")
R = TypeVar("R")


class NoAnswer(Exception):
    """One question gets no answer from the endpoint, for this reason. The others may."""


class Capped(Exception):
    """All the requests that were allowed are spent."""


class ChatClient:
    """Sends at most `max_requests`, retries included."""

    def __init__(
        self,
        url: str,
        model: str | None,
        max_requests: int,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        self._address = Address(url)
        self._model = {"model": model} if model else {}
        self._parameters = {**_PARAMETERS, **(parameters or {})}
        self._max_requests = max_requests
        self._lock = Lock()
        self._not_before = 0.0  # a rate limit holds back every thread
        self.usage: Counter[str] = Counter()

    def map(self, ask: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Call `ask` for a few items at a time. An error cancels those that wait."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(ask, items))

    def ask(self, messages: Messages, control: Messages) -> str:
        """Return the whole answer, less any reasoning. `control` is a request with no user data."""
        response = self._post(messages)
        if response.status_code != 200:
            # The question is at fault only if the server takes another.
            if (other := self._post(control)).status_code != 200:
                raise self._failure(self._answered(other))
            self._choice(other)  # counts its tokens
            raise NoAnswer(self._answered(response))
        content, refusal, ending = self._choice(response)
        if refusal:
            raise NoAnswer(f"refused: {self.quote(refusal)}")
        if not _FINISHED.search(ending):  # "£45" may have been cut to "£4"
            raise NoAnswer(f"did not finish: its finish_reason is {self.quote(ending)}")
        return without_reasoning(content)

    def quote(self, answer: str) -> str:
        return self._address.quote(answer)

    def spent(self) -> str:
        """Say why a question could not be sent, and what to do."""
        return f"all {self._max_requests:,} requests are spent; raise --max-requests"

    def log_usage(self) -> None:
        counts = (self.usage[key] for key in ("requests", "prompt_tokens", "completion_tokens"))
        logger.info("the endpoint: %d requests, %d prompt tokens, %d completion tokens", *counts)

    def _post(self, messages: Messages) -> requests.Response:
        """Send a request until it is answered with 200, or refused as a bad request."""
        failures = 0
        while True:
            parameters = self._wait_for_turn()
            wait = _FIRST_WAIT * 2**failures
            try:
                response = self._address.post({"messages": messages, **self._model, **parameters})
            except requests.RequestException as error:
                failure = f"cannot be reached ({type(error).__name__})"
            else:
                if response.status_code in _BAD_REQUEST and self._drop_refused(
                    parameters, response
                ):
                    continue
                if response.status_code in (200, *_BAD_REQUEST):
                    return response
                failure, wait = self._answered(response), max(wait, _retry_after(response))
                if response.status_code not in _TRANSIENT or wait > _LONGEST_WAIT:
                    raise self._failure(failure)
            if (failures := failures + 1) == _TRIES:
                raise self._failure(failure)
            with self._lock:
                self._not_before = max(self._not_before, time.monotonic() + wait)

    def _wait_for_turn(self) -> dict[str, Any]:
        """Count one more request against the cap, and return the parameters to send with it."""
        time.sleep(max(0, self._not_before - time.monotonic()))
        with self._lock:
            if self.usage["requests"] >= self._max_requests:
                raise Capped
            self.usage["requests"] += 1
            return dict(self._parameters)

    def _drop_refused(self, sent: dict[str, Any], error: requests.Response) -> bool:
        """Stop sending each parameter that the error names. Return whether it names any."""
        refused = [name for name in sent if name in error.text]
        with self._lock:
            for name in refused:
                if self._parameters.pop(name, None) is not None:
                    logger.info("the endpoint refuses our %s, so it uses its own", name)
        return bool(refused)

    def _choice(self, response: requests.Response) -> tuple[str, str, str]:
        """Return a completion's content, any refusal, and why it ended. Count its tokens."""
        try:
            answer: Any = response.json()
            choice = answer["choices"][0]
            content, refusal = (choice["message"].get(key) or "" for key in ("content", "refusal"))
            if isinstance(content, list):  # of parts, with the reasoning in one of its own
                content = "".join(part["text"] for part in content if part["type"] == "text")
            content = content.encode(errors="replace").decode()  # JSON can hold half a surrogate
            for key in ("prompt_tokens", "completion_tokens"):
                self.count(key, (answer.get("usage") or {}).get(key) or 0)
        except (ValueError, LookupError, TypeError, AttributeError):
            quoted = self._address.quote(response.text)
            raise self._failure(f"answered with no chat completion: {quoted}") from None
        return content, str(refusal), str(choice.get("finish_reason") or "stop")

    def count(self, key: str, amount: int = 1) -> None:
        with self._lock:
            self.usage[key] += amount

    def _answered(self, response: requests.Response) -> str:
        return f"answered {response.status_code}: {self._address.quote(response.text)}"

    def _failure(self, what: str) -> CdecError:
        return CdecError(
            f"{self._address}: {what}; check --endpoint, --endpoint-model and {KEY_VARIABLE}"
        )


def _retry_after(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
