"""Who may use the server: anyone with its key, or without one, only programs on this machine."""

import os
import secrets
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from cdec.chat.address import is_loopback
from cdec.errors import CdecError

KEY_VARIABLE = "CDEC_SERVER_KEY"
_SHORTEST_KEY = 16

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def read_key(host: str) -> str:
    """Return the server's key, which may be empty only if `host` is on loopback."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key and not is_loopback(host):
        raise CdecError(
            f"--host {host} lets other machines in; set {KEY_VARIABLE} to a key that they must send"
        )
    if key and not (len(key) >= _SHORTEST_KEY and key.isascii() and key.isprintable()):
        raise CdecError(f"{KEY_VARIABLE} must be at least {_SHORTEST_KEY} ASCII characters long")
    return key


class KeyRequired:
    def __init__(self, key: str) -> None:
        self._key = key.encode()

    async def __call__(self, sent: _Bearer) -> None:
        if not (sent and secrets.compare_digest(sent.credentials.encode(), self._key)):
            message = "the key is missing or wrong; send the header 'Authorization: Bearer KEY'"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def local_only(request: Request) -> None:
    """Refuse what a web page or a proxy sends on: both reach loopback on behalf of strangers."""
    host, origin = request.headers.get("host", "localhost"), request.headers.get("origin")
    if not all(map(_names_loopback, filter(None, [f"//{host}", origin]))):
        raise HTTPException(
            403, f"the request's Host or Origin is not local; give the server a {KEY_VARIABLE}"
        )


def _names_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False
