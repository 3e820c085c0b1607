import pytest

from tests.library.samples import WORDING


@pytest.fixture
def wording(tmp_path):
    (tmp_path / "lamps.toml").write_text(WORDING)
    return tmp_path / "lamps.toml"
