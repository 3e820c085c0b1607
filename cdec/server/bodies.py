"""Read a request's body, within a limit of size and of time, as the commands read JSON."""

import asyncio
import json
from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from cdec.records.json_lines import DECODER, describe
from cdec.records.limits import TOO_DEEP, quote

Body = TypeVar("Body", bound=BaseModel)

BODY_SECONDS = 30.0  # or a client that stalls would hold up a shutdown for ever


async def read_body(request: Request, model: type[Body], most_bytes: int) -> Body:
    data = _parse(await _receive(request, most_bytes))
    if not isinstance(data, dict):
        raise HTTPException(422, 'the body is not an object; write it as {"records": […]}')
    if unknown := [key for key in data if key not in model.model_fields]:
        known = ", ".join(model.model_fields)
        raise HTTPException(422, f"{quote(unknown[0])} is no key of a request; give {known}")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(422, f"{first['loc'][0]}: {first['msg'].lower()}") from None


async def _receive(request: Request, most_bytes: int) -> bytearray:
    too_large = HTTPException(
        413, f"the body is larger than {most_bytes:,} bytes; send fewer records at a time"
    )
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():  # a chunked body states no length
                body += chunk
                if len(body) > most_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        message = f"the body did not arrive within {BODY_SECONDS:g} seconds; send it again"
        raise HTTPException(408, message, {"Connection": "close"}) from None
    return body


def _parse(body: bytearray) -> object:
    try:
        # A broken byte is let through, so that the reader can name the record that holds it.
        return DECODER.decode(body.decode("utf-8-sig", "surrogateescape"))
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"the body, line {error.lineno}: {describe(error)}") from None
    except RecursionError:
        raise HTTPException(422, TOO_DEEP) from None
