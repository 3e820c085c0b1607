import pytest

from cdec.errors import CdecError
from cdec.records import ReadOptions, read_records


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file of the given name, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """The records of a file with this name and content."""

    def read(name, content, *, need_text=False, remembered=None, **options):
        path = write(name, content)
        return list(
            read_records(path, ReadOptions(**options), need_text=need_text, remembered=remembered)
        )

    return read


@pytest.fixture
def refusal(read):
    """The message that refuses such a file, checked to be one line that names it."""

    def refusal(name, content, **options):
        with pytest.raises(CdecError) as caught:
            read(name, content, **options)
        message = str(caught.value)
        assert name in message
        assert "\n" not in message
        return message

    return refusal
