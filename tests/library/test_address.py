"""Who gets to see an endpoint's key and records."""

import base64

import pytest
import requests

from cdec import CdecError
from cdec.chat.address import KEY_VARIABLE, Address
from tests.library.endpoint import local_endpoint


@pytest.fixture
def sent(monkeypatch):
    """Stops each request before it connects, and notes the proxy that it would have used."""

    def send(_, request, proxies, **__):
        found.append(requests.utils.select_proxy(request.url, proxies))
        raise requests.ConnectionError

    found = []
    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    return found


def set_proxy(monkeypatch, url):
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


def test_a_local_server_gets_its_own_key_and_a_proxy_gets_nothing(monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password for-another-host")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with local_endpoint() as server, local_endpoint() as proxy:
        set_proxy(monkeypatch, proxy.url)
        for key in ("", "mine"):
            monkeypatch.setenv(KEY_VARIABLE, key)
            Address(server.url).post({})
        Address(server.url.replace("//", "//me:typed@")).post({})
    assert server.keys == [None, "Bearer mine", f"Basic {base64.b64encode(b'me:typed').decode()}"]
    assert not proxy.keys


@pytest.mark.parametrize(
    ("url", "proxied"),
    [
        ("https://models.invalid", True),
        ("http://models.invalid", False),
        ("https://localhost", False),
        ("https://[::1]:8080", False),
    ],
)
def test_a_proxy_carries_only_what_it_cannot_read(sent, monkeypatch, url, proxied):
    set_proxy(monkeypatch, "http://proxy.invalid")
    with pytest.raises(requests.ConnectionError):
        Address(url).post({})
    assert sent == ["http://proxy.invalid" if proxied else None]


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("http://models.invalid/v1", "secret"),
        ("http://localhost.invalid/v1", "secret"),
        ("http://models.invalid\\@localhost/v1", "secret"),
        ("http://me:secret@models.invalid/v1", ""),
        ("http://models.invalid/v1?key=secret", ""),
    ],
)
def test_a_key_never_leaves_the_machine_in_clear_text(sent, monkeypatch, url, key):
    monkeypatch.setenv(KEY_VARIABLE, key)
    with pytest.raises(CdecError, match="in clear text; use https") as refusal:
        Address(url)
    assert "secret" not in str(refusal.value)
    assert str(Address(url.replace("http", "https"))).endswith("/v1/chat/completions")
    assert not sent
