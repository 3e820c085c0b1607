import asyncio

import pytest
from fastapi import HTTPException, Request

from cdec.server import bodies
from cdec.server.schemas import AuditRequest


def test_a_body_that_stalls_is_given_up(monkeypatch):
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.01)
    request = Request({"type": "http", "headers": []}, receive=lambda: asyncio.sleep(60))
    with pytest.raises(HTTPException) as refusal:
        asyncio.run(bodies.read_body(request, AuditRequest, 100))
    assert refusal.value.status_code == 408
