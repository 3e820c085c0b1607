import pytest

from cdec.models.paper import first_pass


@pytest.fixture(params=[1, 3], ids=["CPU loop", "GPU loop"])
def either_loop(request, monkeypatch):
    """The sampling loop takes another path where reading a value back is dear."""
    monkeypatch.setattr(first_pass, "host_interval", lambda device: request.param)
