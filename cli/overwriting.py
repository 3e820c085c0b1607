"""Refuse an output that is one of the same run's inputs, even with `--overwrite`."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cdec.errors import CdecError
from cdec.records.locate import companion, format_by_suffix, locate
from cdec.versions import stored_files

# Every command gives these names the same meaning.
_WRITTEN = ("output", "clean", "plot")
_READ = ("input", "data", "trainpref", "examples", "hyp", "review")
STORED = ("path", "wording", "verifier", "pretrained")


def refuse_inputs_as_outputs(args: argparse.Namespace) -> None:
    for name in _given(args, _WRITTEN):
        if name != "-":
            refuse_if_input(Path(name), args)


def refuse_if_input(output: Path, args: argparse.Namespace) -> None:
    """Files are compared by identity, so a link or another spelling is the same file."""
    if output.is_file() and any(os.path.samestat(output.stat(), s) for s in _inputs(args)):
        raise CdecError(f"{output}: is an input of this run; write to another place")


def _inputs(args: argparse.Namespace) -> Iterator[os.stat_result]:
    files = [file for name in _given(args, STORED) for file in stored_files(Path(name))]
    languages = _given(args, ("source_lang", "target_lang"))
    for name in _given(args, _READ):
        if name == "-":
            with suppress(OSError, AttributeError):  # closed, or not a file
                yield os.fstat(sys.stdin.fileno())
        else:
            files += [Path(f"{name}.{language}") for language in languages] or _files(Path(name))
    yield from (file.stat() for file in files if file.is_file())


def _files(path: Path) -> list[Path]:
    """List what a file, a folder or a prefix stands for, with the texts beside a `.box` file."""
    found = [*filter(format_by_suffix, path.rglob("*"))] if path.is_dir() else locate(path)
    boxes = [file for file in found if format_by_suffix(file) == "wikibio"]
    texts = (companion(box, suffix) for box in boxes for suffix in (".summary", ".sent", ".nb"))
    return [*found, *filter(None, texts)]


def _given(args: argparse.Namespace, flags: tuple[str, ...]) -> list[str]:
    values = filter(None, (getattr(args, flag, None) for flag in flags))
    return [str(one) for value in values for one in (value if isinstance(value, list) else [value])]
