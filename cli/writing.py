"""The flags that choose a writer, set its search, and say what an editor asks of its texts."""

import argparse
import logging
from collections.abc import Callable
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import Any

from cdec.options import Options
from cdec.pipeline.models import Models, refuse_unknown_columns
from cdec.records import RecordStream, normalise_name, read_records
from cdec.records.shops import shop_of

from . import common


def add_writer_arguments(parser: argparse.ArgumentParser, *, of_texts: bool = True) -> None:
    add = parser.add_argument_group("writing with no trained model").add_argument
    add("--wording", type=Path, metavar="FILE", help="a template, or what the table means")
    add(
        "--examples",
        metavar="P",
        help="a few rows with their descriptions, to learn a template from",
    )
    add("--lang", metavar="CODE", help="how to write numbers, dates and lists, such as de or en-GB")
    if of_texts:
        add(
            "--pretrained",
            metavar="NAME",
            help="a language model to write each text, or its folder",
        )
    add("--instruction", metavar="TEXT", help="for a language model or an endpoint")
    add_endpoint_arguments(add)


def add_endpoint_arguments(add: Callable[..., object]) -> None:
    add("--endpoint", metavar="URL", help="an OpenAI-style server; its key is $CDEC_API_KEY")
    add("--endpoint-model", metavar="NAME", help="the model to ask it for")
    add("--max-requests", type=common.positive, metavar="N", help="to the endpoint, in all (1000)")


def add_demand_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what every text must do (see --ignore-fields too)")
    group.add_argument(
        "--name-field", default="", metavar="NAME", help="the column that names a row"
    )
    group.add_argument("--max-words", type=common.positive, metavar="N")
    lists = {
        "--require-fields": "columns to state wherever they have a value",
        "--ban-words": "words or phrases never to write",
    }
    for flag, about in lists.items():
        group.add_argument(flag, nargs="+", action="extend", default=[], metavar="X", help=about)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("decoding").add_argument
    add("--faithful", action="store_true", help="write only what the record backs, and check it")
    common.add_verifier_argument(add)
    add("--threshold", type=float, metavar="C", help="write no word with less confidence (0)")
    add("--as-of", type=_year, metavar="DATE", help="decides the tense (the corpus's own year)")
    add("--beam", type=int, metavar="N", help=f"({Options.beam})")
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
    add("--batch-size", type=int, metavar="N", help=f"({Options.batch_size})")
    common.add_cpu_argument(add)
    add("--precision", choices=["fp32", "bf16", "fp16", "int8"], help="(the model's own)")
    for name in ("fp16", "bf16"):
        add(f"--{name}", dest="precision", action="store_const", const=name)


def options_of(args: argparse.Namespace, **rest: Any) -> Options:
    """Return the options that the flags give. `rest` stand in for flags of the same names."""
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    required = tuple(map(normalise_name, common.split_at_commas(args.require_fields)))
    given |= {
        "name_field": normalise_name(args.name_field),
        "require_fields": required,
        "ban_words": common.split_at_commas(args.ban_words),
    }
    if path := given["examples"]:
        from cdec.pipeline.generating import first_examples

        reading = replace(common.read_options(args), products=True, fields=required)
        records = read_records(path, need_text=True, remembered=reading)
        given["examples"] = first_examples(records, path)
    return Options(
        **{name: value for name, value in (given | rest).items() if value not in (None, "")}
    )


def open_input(args: argparse.Namespace, options: Options, models: Models) -> RecordStream:
    """Open `--input` for this writer, and say if a column is only guessed to be a text."""
    records = read_records(args.input, common.read_options(args), remembered=models.columns)
    if models.wording:
        refuse_unknown_columns(records, models.wording)
    guessed = not (options.path or args.text_field) and records.options.text_field
    if guessed and not shop_of(tuple(records.headings)):
        logging.getLogger("cdec").info(
            "the column %r is taken for an existing text, and is not described; "
            "to state it, name it in --require-fields or in a wording file",
            guessed,
        )
    return records
