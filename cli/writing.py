"""The flags that choose a writer, set its search, and say what an editor asks of its texts."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from datetime import date
from pathlib import Path

from cdec.records import normalise_name
from cdec.search.settings import Settings
from cdec.writers.demands import Demands

from . import common


def add_writer_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("writing with no trained model").add_argument
    add("--wording", type=Path, metavar="FILE", help="of cdec-wording; also any writer's fallback")
    add("--pretrained", metavar="NAME", help="a language model to write whole texts, or its folder")
    add("--examples", metavar="P", help="records with texts, for style; the first 8 are used")
    add("--instruction", metavar="TEXT", help="for the language model or the endpoint")
    add("--endpoint", metavar="URL", help="an OpenAI-style server; its key is $CDEC_API_KEY")
    add("--endpoint-model", metavar="NAME", help="the model to ask it for")
    add("--max-requests", type=common.positive, metavar="N", help="to the endpoint, in all (1000)")


def add_demand_arguments(parser: argparse.ArgumentParser, *, of_texts: bool = True) -> None:
    group = parser.add_argument_group("what every text must do (see --ignore-fields too)")
    group.add_argument(
        "--name-field", default="", metavar="NAME", help="the column that names a row"
    )
    lists = {"--ban-words": "words or phrases never to write"}
    if of_texts:
        lists["--require-fields"] = "columns to state wherever they have a value"
        group.add_argument("--max-words", type=common.positive, metavar="N")
    for flag, about in lists.items():
        group.add_argument(flag, nargs="+", action="extend", default=[], metavar="X", help=about)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("decoding").add_argument
    add("--faithful", action="store_true", help="write only what the record backs, and check it")
    common.add_verifier_argument(add)
    add("--phrases", metavar="DIR", help="a record table, as more evidence for --faithful")
    add("--threshold", type=float, metavar="C", help="write no word with less confidence (0)")
    add("--as-of", type=_year, metavar="DATE", help="decides the tense (the corpus's own year)")
    add("--beam", type=int, metavar="N", help=f"({Settings.beam})")
    add("--first-beam", type=int, metavar="N", help="--faithful tries it first (the model's own)")
    add("--nbest", type=int, metavar="N", help="hypotheses to show, in jsonl and fairseq forms")
    add("--lenpen", type=float, metavar="X", help="higher is longer (the model's own)")
    add("--min-len", type=int, metavar="N", help="(the model's own)")
    add("--max-len-a", type=float, metavar="A", help="at most A × the record's length + B words")
    add("--max-len-b", type=int, metavar="B", help="default: the longest training text")
    add("--no-repeat-ngram-size", type=int, metavar="N", help="never write N words in a row twice")
    add("--allow-doubles", action="store_true", help="a word may follow itself, unlike the record")
    add("--no-calibration", dest="calibrated", action="store_false", help="Eq. 8, not Eq. 10")


def _year(text: str) -> int:
    try:
        return int(text) if len(text) <= 4 else date.fromisoformat(text).year
    except ValueError:
        raise argparse.ArgumentTypeError("give a year, or a date such as 2027-01-31") from None


def add_speed_arguments(add: Callable[..., object]) -> None:
    add("--batch-size", type=int, metavar="N", help=f"({Settings.batch_size})")
    add("--cpu", action="store_true", help="leave the GPU alone")
    add("--precision", choices=["fp32", "bf16", "fp16", "int8"], help="(the model's own)")
    for name in ("fp16", "bf16"):
        add(f"--{name}", dest="precision", action="store_const", const=name)


def read_settings(args: argparse.Namespace, every_threshold: bool) -> Settings:
    given = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    given["every_threshold"] = every_threshold
    return Settings(**{name: value for name, value in given.items() if value is not None})


def read_demands(args: argparse.Namespace) -> Demands:
    required = common.split_at_commas(getattr(args, "require_fields", ()))
    return Demands(
        name_field=normalise_name(args.name_field),
        required_fields=tuple(map(normalise_name, required)),
        max_words=getattr(args, "max_words", None),
        banned_words=common.split_at_commas(args.ban_words),
    )
