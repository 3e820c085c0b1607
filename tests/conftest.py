import importlib
import logging
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from cdec.experiments.synthetic import write_biographies

# The tests' models are too small to gain from threads, and lose much when cores are busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

STORED = Path(__file__).parent / "stored" / "v1"


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora, which the project does not ship."""
    path = Path(os.environ.get("CDEC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("the real corpora are absent; set CDEC_DATA")
    return path


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. `fails=` is what its one line of error must hold."""

    def run(command, *arguments, fails=None):
        handlers = logging.root.handlers[:]
        try:
            status = importlib.import_module(f"cdec_cli.{command}").main(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
        finally:
            logging.root.handlers[:] = handlers
            if "torch" in sys.modules:  # the commands turn it on, and hypothesis objects
                sys.modules["torch"].set_flush_denormal(False)
        out, err = capsys.readouterr()
        assert status == (0 if fails is None else 2), err
        if fails is not None:
            assert fails in err.splitlines()[-1]
        return SimpleNamespace(out=out, err=err)

    return run


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def program(name):
    return str(Path(sys.executable).with_name(name))


def execute(name, *arguments, status=0, **options):
    """Runs an installed program in a process of its own."""
    command = [program(name), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


@pytest.fixture(scope="session")
def small_data(tmp_path_factory):
    """A binarised folder of 96 fictional biographies."""
    folder = tmp_path_factory.mktemp("small")
    flags = []
    for seed, (name, size) in enumerate({"train": 96, "valid": 6, "test": 9}.items()):
        write_biographies(folder / f"{name}.jsonl", size, seed)
        flags += [f"--{name}pref", folder / name]
    execute("cdec-preprocess", *flags, "--destdir", folder / "data")
    return folder / "data"


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    """A folder that holds `t5`, `byt5`, `bart` and `bert`."""
    from tests.pretrained import write_checkpoints

    return write_checkpoints(tmp_path_factory.mktemp("pretrained"))


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    """The folder of a tiny random chat model."""
    from tests.pretrained import write_language_model

    return write_language_model(tmp_path_factory.mktemp("language_model"))
