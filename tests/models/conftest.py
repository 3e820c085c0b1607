import pytest

from cdec.models.paper import first_pass as walk


@pytest.fixture(params=[1, 3], ids=["CPU loop", "GPU loop"])
def either_loop(request, monkeypatch):
    """The sampling loop takes another path where reading a value back is dear."""
    monkeypatch.setattr(walk, "host_interval", lambda device: request.param)
