"""The flags that choose a writer, and those for what an editor asks of its texts."""

import argparse
from pathlib import Path

from cdec.records import normalise_name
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


def read_demands(args: argparse.Namespace) -> Demands:
    required = common.split_at_commas(getattr(args, "require_fields", ()))
    return Demands(
        name_field=normalise_name(args.name_field),
        required_fields=tuple(map(normalise_name, required)),
        max_words=getattr(args, "max_words", None),
        banned_words=common.split_at_commas(args.ban_words),
    )
