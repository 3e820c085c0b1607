"""Where an endpoint's requests go, and who may see them on the way."""

import ipaddress
import os
from typing import Any

import requests
from requests.utils import get_auth_from_url
from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from cdec.errors import CdecError

KEY_VARIABLE = "CDEC_API_KEY"
_TIMEOUT = 300.0  # seconds
_NO_PROXY: dict[str, Any] = {"http": None, "https": None, "all": None}


class Address:
    """The chat route of a server, with its key. `str` gives it without any password or query."""

    def __init__(self, url: str) -> None:
        try:
            parts = parse_url(url)  # as requests will read it
        except LocationParseError:
            parts = Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise CdecError("--endpoint is no URL; give one such as http://localhost:8080/v1")
        path = (parts.path or "").rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise CdecError(f"{KEY_VARIABLE} holds a character that no key has; set it again")
        # Servers print 0.0.0.0 as their address, and it leads to this machine.
        local = is_loopback(parts.host.strip("[]")) or parts.host == "0.0.0.0"
        if parts.scheme == "http" and not local and (self._key or parts.auth or parts.query):
            secret = KEY_VARIABLE if self._key else "the URL's password or query"
            raise CdecError(
                f"{self}: {secret} would cross the network in clear text; "
                "use https or a tunnel to localhost, or do without it"
            )
        # A proxy can read plain HTTP, and its localhost is not ours.
        self._proxies = _NO_PROXY if local or parts.scheme == "http" else {}

    def __str__(self) -> str:
        return self._url._replace(auth=None, query=None, fragment=None).url

    def post(self, body: dict[str, Any]) -> requests.Response:
        return requests.post(
            self._url.url,
            json=body,
            # With no `auth`, requests would send a password from ~/.netrc in the key's place.
            auth=get_auth_from_url(self._url.url) if self._url.auth else self._add_key,
            proxies=dict(self._proxies),
            timeout=_TIMEOUT,
            allow_redirects=False,  # or the records would go to a host that the user did not name
        )

    def quote(self, answer: str) -> str:
        """Quote the start of an answer for a message. Some servers repeat the key in errors."""
        text = answer.replace(self._key, "…") if self._key else answer
        return repr(" ".join(text.split())[:200])

    def _add_key(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
