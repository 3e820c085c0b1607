"""The routes, and the status that each kind of failure gets."""

import asyncio
import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from pydantic import BaseModel

import cdec
from cdec.errors import CdecError
from cdec.server import schemas
from cdec.server.access import KeyRequired, local_only
from cdec.server.batching import Batcher, QueueFull, Work
from cdec.server.bodies import read_body
from cdec.server.service import Service

logger = logging.getLogger(__name__)

_JSON = "application/json"
# The readers' messages name the commands' flags.
_CURES = {"pass --skip-invalid": 'send "skip_invalid": true', "give --hyp": 'send "texts"'}
_FAILURES = {
    400: "The body is not JSON.",
    401: "The server has a key, and the request lacks it.",
    403: "The server has no key, and the request came through a web page or a proxy.",
    408: "The body took too long to arrive.",
    413: "The body is too large, or has more records than the queue holds.",
    422: "A record, a text or an option is bad. Nothing was done.",
    429: "The queue is full. Try again after Retry-After seconds.",
    503: "The writer failed, as when its endpoint is down.",
}


def create_app(service: Service, batcher: Batcher, key: str, most_bytes: int) -> FastAPI:
    app = FastAPI(
        title="cdec",
        version=cdec.__version__,
        summary="Text from records that says only what the record says",
        docs_url=None,  # these two pages load their scripts from other hosts
        redoc_url=None,
        exception_handlers={HTTPException: _error_response},
    )

    def route(path: str, body: type[BaseModel], answer: type[BaseModel]) -> Callable[[Any], Any]:
        # FastAPI's own parser would respell a record's numbers, so it only describes the body.
        content = {_JSON: {"schema": body.model_json_schema()}}
        return app.post(
            path,
            operation_id=path.lstrip("/"),
            dependencies=[Depends(KeyRequired(key) if key else local_only)],
            openapi_extra={"requestBody": {"required": True, "content": content}},
            response_model=answer,
            responses={n: {"model": schemas.Error, "description": d} for n, d in _FAILURES.items()},
        )

    @route("/generate", schemas.GenerateRequest, schemas.Generated)
    async def generate(request: Request) -> Response:
        """Write a text for each record, as `cdec-generate` does."""
        body = await read_body(request, schemas.GenerateRequest, most_bytes)
        return await _answer(batcher, service.generating, body)

    @route("/audit", schemas.AuditRequest, schemas.Audited)
    async def audit(request: Request) -> Response:
        """Judge each text against its record, as `cdec-audit` does."""
        body = await read_body(request, schemas.AuditRequest, most_bytes)
        return await _answer(batcher, service.auditing, body)

    @app.get("/health", operation_id="health")
    async def health() -> schemas.Health:
        """Say that the server is ready. This route needs no key."""
        return schemas.Health(status="ok", version=cdec.__version__, queued=batcher.held)

    return app


async def _answer(
    batcher: Batcher,
    prepare: Callable[..., tuple[Work, Sequence[Any]]],
    body: schemas.GenerateRequest | schemas.AuditRequest,
) -> Response:
    _check_count(body.records, batcher)  # before they are read, which takes far longer
    try:
        # Reading a large body takes seconds, in which the other clients must still be served.
        work, items = await asyncio.to_thread(prepare, **dict(body))
    except CdecError as error:
        message = str(error)
        for flag, key in _CURES.items():
            message = message.replace(flag, key)
        raise HTTPException(422, message) from None
    _check_count(items, batcher)  # a record to audit may have many texts
    try:
        lines = await batcher.submit(work, items)
    except QueueFull:
        raise HTTPException(429, "the queue is full; try again", {"Retry-After": "1"}) from None
    except CdecError as error:  # the request was checked above, so the fault is the server's
        logger.warning("%s", error)
        raise HTTPException(503, "the writer failed; the server's log says why") from None
    return Response(f'{{"results": [{", ".join(lines)}]}}', media_type=_JSON)


def _check_count(items: Sequence[Any], batcher: Batcher) -> None:
    if len(items) > batcher.capacity:
        raise HTTPException(
            413, f"there are {len(items):,} records; send at most {batcher.capacity:,} at a time"
        )


async def _error_response(_: Request, error: Any) -> Response:
    """Write the message in ASCII, since it may quote half a surrogate pair."""
    return Response(json.dumps({"detail": error.detail}), error.status_code, error.headers, _JSON)
