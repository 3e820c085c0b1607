"""`--resume`: keeping a journal beside a command's output file, and going on from it."""

import argparse
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from cdec.errors import CdecError
from cdec.files import locked
from cdec.journal import SUFFIX, CannotResume, Journal, set_aside
from cdec.training_flags import spelled
from cdec.versions import checksum, stored_files

from . import common
from .overwriting import STORED

logger = logging.getLogger("cdec")

# These may change, as when a bad row is mended or skipped: the journal checks the rows themselves.
_FREE = {"output", "overwrite", "resume", "input", "data", "hyp", "skip_invalid", "encoding"}
_FREE |= {"max_requests"}  # to raise it is the cure for a run that it stopped
_SECRET = {"endpoint"}  # its URL may hold a password


def add_resume_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--resume", action="store_true", help="go on from the finished work of a stopped run"
    )


@contextmanager
def open_outputs(
    args: argparse.Namespace, paths: Sequence[Path | None]
) -> Iterator[tuple[Journal, list[TextIO]]]:
    """Open a journal and each output. The journal stands beside the first that is a file."""
    file = next(filter(common.is_file, paths), None)
    with _journal(args, file) as journal, ExitStack() as stack:
        # A run may have been killed just after it renamed an output, or been told to replace one.
        overwrite = args.overwrite or journal.resumes
        yield journal, [stack.enter_context(common.open_output(p, overwrite)) for p in paths]
        journal.check_used_up()


@contextmanager
def _journal(args: argparse.Namespace, output: Path | None) -> Iterator[Journal]:
    if output is None:
        if args.resume:
            raise CdecError("--resume goes on with a file; give --output FILE")
        yield Journal()
        return
    with locked(output):
        path = output.with_name(output.name + SUFFIX)
        journal = Journal(path, args.resume)
        if args.resume and not journal.resumes:
            if output.exists() and not args.overwrite:
                raise CdecError(
                    f"{output}: already exists, and is whole: no run on it is unfinished; "
                    "to write it again, pass --overwrite"
                )
            logger.info("%s: has no finished work to resume; starting from the first row", output)
        elif path.exists() and not args.resume:
            logger.warning(
                "%s: starting again, since --resume was not given; until this run ends, "
                "the earlier work is kept as %s",
                *(output, set_aside(path).name),
            )
        _require_settings(journal, args)
        try:
            yield journal
        except BaseException as error:
            if path.exists() and not isinstance(error, CannotResume):
                error.add_note(
                    f"The finished work is kept in {path}; to go on, run again with --resume"
                )
            raise
        set_aside(path).unlink(missing_ok=True)
        path.unlink(missing_ok=True)


def _require_settings(journal: Journal, args: argparse.Namespace) -> None:
    from importlib.metadata import version

    journal.require("cdec's version", version("cdec"))
    for name, value in vars(args).items():
        flag = "--cpu" if name == "device" else spelled(name)
        if name in _SECRET:
            journal.require_content(flag, value)
        elif name not in _FREE:
            journal.require(flag, value)
        if name in STORED and value:
            paths = map(Path, value if isinstance(value, list) else [value])
            sums = [checksum(file) for path in paths for file in stored_files(path)]
            journal.require_content(f"the files of {flag}", sums)
