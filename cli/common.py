"""What every command shares: errors, logging, input flags and the output stream."""

import argparse
import io
import logging
import math
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn, TextIO

from cdec.errors import CdecError
from cdec.files import locked, refuse_existing, replacing
from cdec.records import FORMATS, ReadOptions
from cdec.report.controls import for_display, printable, visible

from .overwriting import refuse_inputs_as_outputs

# Suffixes that promise a format, whether or not cdec writes it. Any other promises nothing.
_FORMAT_SUFFIXES = (
    "csv", "tsv", "xlsx", "json", "jsonl", "html", "toml",
    "xls", "xlsm", "ods", "parquet", "xml", "yaml", "yml", "docx", "pdf", "gz", "zip",
)  # fmt: skip
_OTHER_SPELLINGS = {"htm": "html", "ndjson": "jsonl", "tab": "tsv"}


class Parser(argparse.ArgumentParser):
    """Reports bad usage on one line. Abbreviations are off, since a new flag would break them."""

    def __init__(self, prog: str, description: str = "", epilog: str | None = None, **_: object):
        super().__init__(
            prog=prog,
            description=description,
            epilog=epilog,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)}; see {self.prog} --help\n")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        kind = "warning: " if record.levelno >= logging.WARNING else ""
        return kind + visible(record.getMessage())


def run(
    parser: argparse.ArgumentParser,
    command: Callable[[argparse.Namespace], int | None],
    argv: Sequence[str] | None = None,
) -> int:
    """Parse, run `command`, and give the exit status. Logs go to standard error."""
    args = parser.parse_args(argv)

    def checked_command() -> int | None:
        refuse_inputs_as_outputs(args)
        return command(args)

    return guarded(parser.prog, checked_command)


def guarded(prog: str, action: Callable[[], int | None]) -> int:
    """Set up logging and run `action`, turning an expected error into one line and a status."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("cdec").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with redirect_stdout(for_display(sys.stdout)):
            status = action() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as in `cdec-generate … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt as error:
        _report(error, f"{prog}: interrupted")
        return 130
    except CdecError as error:
        _report(error, f"{prog}: error: {error}")
    except OSError as error:
        _report(error, f"{prog}: error: {error.filename or 'output'}: {error.strerror or error}")
    return 2


def import_plugins(user_dir: str | None = None) -> None:
    """Import fairseq, cdec's plugins and the user's own, and let none of them talk."""
    # What fairseq, hydra and torch say about each other's versions is of no use to a user.
    # What torch.cuda says is: it explains why a GPU is not used, such as an old driver.
    warnings.filterwarnings("ignore", module=r"(fairseq|hydra|omegaconf|torch(?!\.cuda))\b")
    warnings.filterwarnings("ignore", message=r"(?s).*Hydra 1\.[12]")
    for category in (SyntaxWarning, DeprecationWarning):  # from compiling fairseq's source
        warnings.filterwarnings("ignore", category=category)
    from cdec.plugins import import_user_dir

    logging.getLogger().setLevel(logging.WARNING)
    if user_dir:
        import_user_dir(user_dir)


def _report(error: BaseException, message: str) -> None:
    """Print the message and the error's notes, on one line."""
    print(printable(". ".join([message, *getattr(error, "__notes__", ())])), file=sys.stderr)


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading records (all detected by default)")
    group.add_argument("--format", choices=FORMATS)
    add_column_arguments(group.add_argument)
    group.add_argument("--skip-invalid", action="store_true", help="skip and count malformed rows")
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, such as cp1252")
    group.add_argument("--delimiter", metavar="CHAR")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")


def add_column_arguments(add: Callable[..., object]) -> None:
    add("--text-field", metavar="NAME", help="the column that holds the text")
    add("--id-field", metavar="NAME", help="the column that names each record")
    add("--group-by", metavar="NAME", help="join the rows that share this column into one record")
    add(
        "--ignore-fields",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="columns that the model must not see, apart by commas or spaces",
    )


def split_at_commas(arguments: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for text in arguments for part in text.split(","))))


def read_options(args: argparse.Namespace) -> ReadOptions:
    """Return the options of reading, from whichever of their flags the command has."""
    given: dict[str, Any] = {f.name: getattr(args, f.name, f.default) for f in fields(ReadOptions)}
    given["ignore_fields"] = split_at_commas(args.ignore_fields)
    return ReadOptions(**given)


def add_lang_argument(add: Callable[..., object]) -> None:
    add("--lang", default="en", help="the language of the texts, for the Moses rules (en)")


def add_verifier_argument(add: Callable[..., object]) -> None:
    add(
        "--verifier",
        metavar="NAME|DIR",
        help="learned (the default), matching (values only; no download), or a folder",
    )


def add_cpu_argument(add: Callable[..., object]) -> None:
    add("--cpu", dest="device", action="store_const", const="cpu", help="leave the GPU alone")


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--overwrite", action="store_true", help="replace a file that exists")


def format_of(path: Path | None, formats: Sequence[str]) -> str:
    """Return the one of `formats` that the file's suffix names; if it names none, the first."""
    suffix = path.suffix.lower().removeprefix(".") if path else ""
    named = _OTHER_SPELLINGS.get(suffix, suffix)
    if named not in _FORMAT_SUFFIXES:
        return formats[0]
    if named not in formats:
        suffixes = dict.fromkeys(f".{f}" if f in _FORMAT_SUFFIXES else ".txt" for f in formats)
        raise CdecError(
            f"{path}: this output cannot be {named}; end its name in {' or '.join(suffixes)}"
        )
    return named


def is_file(path: Path | None) -> bool:
    """Whether an output is a file, or will be: not standard output, a pipe or a device."""
    return path is not None and str(path) != "-" and (path.is_file() or not path.exists())


@contextmanager
def open_output(path: Path | None, overwrite: bool) -> Iterator[TextIO]:
    """Open standard output, or a file that appears only once it is written whole."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    if path.is_dir():
        raise CdecError(f"{path}: is a folder; give the name of a file")
    if not is_file(path):  # a pipe or a device must not be renamed over
        with path.open("w", encoding="utf-8", newline="") as out:
            yield for_display(out)
        return
    with locked(path):
        refuse_existing(path, overwrite)
        with replacing(path) as draft:
            draft.touch(0o600 if path.exists() else 0o666)  # the old file may be private
            with draft.open("w", encoding="utf-8", newline="") as out:
                yield out


def _number(kind: type, low: float, high: float, wanted: str) -> Callable[[str], Any]:
    """Make an argparse type that takes a number from `low` to `high`."""

    def parse(text: str) -> Any:
        with suppress(ValueError):
            if low <= kind(text) <= high:
                return kind(text)
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")

    return parse


positive = _number(int, 1, math.inf, "a whole number above 0")
count = _number(int, 0, math.inf, "a whole number from 0 up")
port = _number(int, 0, 65535, "a port, from 0 to 65535")
probability = _number(float, 0, 1, "a number from 0 to 1")
non_negative = _number(float, 0, sys.float_info.max, "a number from 0 up")
