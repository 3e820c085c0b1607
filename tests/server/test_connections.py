import asyncio

import pytest
import uvicorn
from uvicorn.server import ServerState

from cdec.server import connections

HEAD = b"POST / HTTP/1.1\r\nHost: localhost\r\n"


async def slow_app(scope, receive, send):
    """Answers after the clock has run out, and reads no body."""
    await asyncio.sleep(2 * connections.HEAD_SECONDS)
    await send({"type": "http.response.start", "status": 204})
    await send({"type": "http.response.body"})


async def received_until_closed(sent):
    config = uvicorn.Config(slow_app, log_config=None, timeout_keep_alive=600)
    server = await asyncio.get_running_loop().create_server(
        lambda: connections.Connection(config, ServerState(), {}), "127.0.0.1", 0
    )
    async with server, asyncio.timeout(60):
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(sent)
        received = await reader.read()
        writer.close()
    return received


@pytest.mark.parametrize(
    ("sent", "answers"),
    [
        (b"", 0),
        (HEAD, 0),
        (HEAD + b"\r\n" + HEAD, 1),
        (HEAD + b"Content-Length: 9\r\n\r\n{", 1),
    ],
    ids=["nothing", "half a head", "half of a second head", "half an unread body"],
)
def test_a_half_sent_request_is_closed_but_a_slow_answer_is_not(sent, answers, monkeypatch):
    monkeypatch.setattr(connections, "HEAD_SECONDS", 0.1)
    assert asyncio.run(received_until_closed(sent)).count(b"HTTP/1.1 204") == answers
