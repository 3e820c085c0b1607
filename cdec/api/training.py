"""`cdec.train`: `cdec-preprocess` and `cdec-train` in one call."""

import logging
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cdec.api import inputs
from cdec.api.errors import caller_errors
from cdec.api.generator import Generator, load
from cdec.api.inputs import Names, Records, StrPath
from cdec.corpus.building import BuildOptions, build_corpus
from cdec.corpus.folder import META
from cdec.errors import CdecError
from cdec.records import ReadOptions, RecordStream

logger = logging.getLogger(__name__)

_BAD_USAGE = 2  # the command's exit status
_LINES_KEPT = 30


def train(
    records: Records,
    save_dir: StrPath,
    *,
    valid: Records | None = None,
    arch: str | None = None,
    faithful: bool = False,
    lang: str = "en",
    text_field: str | None = None,
    id_field: str | None = None,
    ignore_fields: Names = (),
    group_by: str | None = None,
    skip_invalid: bool = False,
    **flags: str | float | bool | os.PathLike[str] | None,
) -> Generator:
    """Train on records that have texts, and return the model, which is in `save_dir/model`.

    `records` are dicts, a DataFrame, a path, or a folder from `cdec-preprocess`. Without `valid`,
    some are held out. Any other keyword is a flag of `cdec-train`: `max_epoch=3` is
    `--max-epoch 3`. Progress goes to the `cdec` logger. The same call again resumes the run.
    """
    folder = inputs.absolute("save_dir", save_dir or "")
    arguments = list(_arguments({"save_dir": folder, "arch": arch, "faithful": faithful} | flags))
    reader = inputs.read_options(text_field, id_field, ignore_fields, group_by, skip_invalid)
    if isinstance(records, str | os.PathLike) and (Path(records) / META).is_file():
        if valid is not None or lang != "en" or reader != ReadOptions():
            raise CdecError(
                f"{records}: is binarised already; leave out valid, lang and the options of reading"
            )
        _run_trainer(Path(records).absolute(), arguments)
    else:
        with TemporaryDirectory(prefix="cdec-") as scratch:
            _binarise(records, valid, Path(scratch) / "data", reader, lang)
            _run_trainer(Path(scratch) / "data", arguments)
    return load(Path(save_dir, "model"), device="cpu" if flags.get("cpu") else None)


def _arguments(flags: Mapping[str, object]) -> Iterator[str]:
    for name, value in flags.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            yield flag
        elif value is not None and value is not False:
            yield from (flag, str(value))


def _binarise(
    records: Records, valid: Records | None, folder: Path, reader: ReadOptions, lang: str
) -> None:
    # The corpus builder knows its inputs by the names that its messages give them.
    sources = {"records": records, "valid": valid}
    names = {"train": "records"} | ({} if valid is None else {"valid": "valid"})

    def read(name: str, options: ReadOptions, **rest: Any) -> RecordStream:
        source: Any = sources[name]
        return inputs.open_records(source, options, name=name, **rest)

    with caller_errors():
        build_corpus(names, folder, BuildOptions(reader=reader, lang=lang, read=read))


def _run_trainer(data: Path, arguments: list[str]) -> None:
    """Train in another process, since fairseq takes over the logging and the seeds of its own."""
    command = [sys.executable, "-P", "-m", "cdec_cli.train", str(data), *arguments]
    last: deque[str] = deque([""], maxlen=_LINES_KEPT)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as trainer:
        try:
            for line in map(str.rstrip, trainer.stdout or ()):
                last.append(line)
                message = line.removeprefix("warning: ")
                logger.log(logging.INFO if message == line else logging.WARNING, "%s", message)
        except BaseException:
            trainer.terminate()  # or it would train on, with nobody waiting for it
            raise
    if trainer.returncode == _BAD_USAGE:
        raise CdecError(last[-1].removeprefix("cdec-train: error: "))
    if trainer.returncode:
        raise RuntimeError("\n".join([f"training ended with status {trainer.returncode}:", *last]))
