"""The manual's Python and server examples, as typed, with cdec installed outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.slow.conftest import START_RAY

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def examples(page, language):
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def repository(folder):
    """Commit the checkout's tracked files, as they are now, to a new repository."""
    for name in run("git", "ls-files", "-z", cwd=CHECKOUT).rstrip("\0").split("\0"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *arguments, cwd=folder)
    return folder


def install(source, folder):
    """Install cdec in a new environment that borrows this one's packages. Return its programs."""
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv" / "bin" / "python"
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder / "venv"}))
    borrowed = [path for path in sys.path if path.endswith("site-packages")]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    copy = repository(folder / "copy")
    requirement = f"cdec[serve] @ git+file://localhost{copy}"  # older pips insist on a host
    if source == "wheel":
        run(python, "-m", "pip", "wheel", *offline, "--wheel-dir", folder, copy)
        requirement = f"{next(folder.glob('cdec-*.whl'))}[serve]"
    run(python, "-m", "pip", "install", *offline, "--ignore-installed", requirement)
    shutil.rmtree(copy)
    found = run(python, "-c", "import cdec; print(cdec.__file__)", cwd=folder)
    assert Path(found.strip()).is_relative_to(packages)
    return python.parent


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_examples_run(source, tmp_path, environment):
    programs, work = install(source, tmp_path), tmp_path / "work"
    shutil.copytree(CHECKOUT / "data_bin" / "sample", work / "sample")
    there = {"cwd": work, "env": environment | {"PATH": f"{programs}:{os.environ['PATH']}"}}

    *others, spawning, on_ray = examples("library.md", "python")
    (work / "examples.py").write_text("\n".join([*others, START_RAY, on_ray]), encoding="utf-8")
    printed = run("python", "examples.py", **there)
    print(printed)
    for expected in ("checked Mara Holm", "Orb draws 40 watts.", "[0, 2]", "'faithfulness': "):
        assert expected in printed
    assert re.search(r"(?m)^needs_review .*Tour de France", printed)
    assert re.search(r"(?m)^Ivo Brandt .* [\d.]+$", printed)  # from Ray
    (work / "spawning.py").write_text(spawning, encoding="utf-8")
    assert "'generated': 'Ivo Brandt" in run("python", "spawning.py", **there)

    start, requests = examples("server.md", "sh")
    with subprocess.Popen(shlex.split(start), stderr=subprocess.PIPE, text=True, **there) as server:
        try:  # if the port is another program's, the server ends and nothing is sent
            assert any(line.startswith("listening on") for line in server.stderr)
            answers = [run("sh", "-c", line, **there) for line in requests.splitlines()]
        finally:
            server.terminate()
    generated, audited, health = map(json.loads, answers)
    assert generated["results"][0]["text"].startswith("Mara Holm")
    assert "60" in audited["results"][0]["unsupported_spans"][0]["text"]
    assert (health["status"], server.returncode) == ("ok", 0)
