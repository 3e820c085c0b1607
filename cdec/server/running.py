"""Start the server, and stop it without dropping a request."""

import logging
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn

from cdec.errors import CdecError
from cdec.server.access import read_key
from cdec.server.app import create_app
from cdec.server.batching import Batcher
from cdec.server.connections import Connection
from cdec.server.service import Service

logger = logging.getLogger(__name__)


def serve(
    load: Callable[[], Service], *, host: str, port: int, most_bytes: int, capacity: int
) -> None:
    """Answer requests until SIGTERM or SIGINT, then finish those that were accepted."""
    key = read_key(host)
    # The models load and run on one thread: torch's settings are a thread's own, and the
    # verifiers' libraries are not all safe on two.
    with _bind(host, port) as listener, ThreadPoolExecutor(1, "cdec-models") as worker:
        service = worker.submit(load).result()
        app = create_app(service, Batcher(worker, capacity), key, most_bytes)
        config = uvicorn.Config(
            app, http=Connection, log_config=None, access_log=False, lifespan="off"
        )
        server = uvicorn.Server(config)
        # uvicorn takes these over while it runs. Afterwards it raises the signal again, which by
        # default would end the process with a status of failure.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        listener.listen(config.backlog)
        shown = f"[{host}]" if listener.family == socket.AF_INET6 else host
        logger.info("listening on http://%s:%d", shown, listener.getsockname()[1])
        server.run([listener])


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before the models load, but refuse connections until they have."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's delay off only for a socket that names its protocol.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise CdecError(
            f"{host}, port {port}: {error.strerror}; give another --host or --port"
        ) from error
    return listener
