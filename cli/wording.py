"""cdec-wording: word a table once, as a template for a person to read and edit."""

import argparse
import sys
from collections.abc import Sequence
from itertools import islice

from cdec.errors import CdecError
from cdec.pipeline.models import Models

from . import common, writing

_EXAMPLES = """examples:
  cdec-wording --input lamps.csv --examples ours.csv --output lamps.toml
  cdec-wording --input lamps.csv --endpoint http://localhost:8080/v1 --output lamps.toml
  cdec-wording --input lamps.csv --wording lamps.toml"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser(
        "cdec-wording", "Make a wording file, and show it on some rows.", _EXAMPLES
    )
    add = parser.add_argument
    add("--input", required=True, metavar="P", help="a file, a folder, a prefix, or -")
    common.add_output_arguments(parser)
    add("--sample", type=common.positive, default=2000, metavar="N", help="records to read (2000)")
    common.add_cpu_argument(add)
    common.add_verifier_argument(add)
    writing.add_writer_arguments(parser, of_texts=False)
    writing.add_demand_arguments(parser)
    common.add_input_arguments(parser)
    return common.run(parser, _word, argv)


def _word(args: argparse.Namespace) -> None:
    common.format_of(args.output, ["toml"])
    if args.instruction and not args.endpoint:
        raise CdecError("--instruction is for --endpoint; give that too")
    options = writing.options_of(args)
    options.refuse_unused()
    models = Models(options)
    records = list(islice(writing.open_input(args, options, models), args.sample))
    if not records:
        raise CdecError(f"{args.input}: has no records; give the table that is to be described")

    from cdec.pipeline.generating import refuse_unknown_fields
    from cdec.pipeline.wording_files import word_table
    from cdec.report.controls import visible
    from cdec.writers.wording.file import to_toml

    refuse_unknown_fields(records, options, models)
    with common.open_output(args.output, args.overwrite) as out:
        work = word_table(records, options, models)
        is_given = work.wording.has_words and work.wording == models.wording and not args.lang
        text = (
            args.wording.read_text("utf-8-sig")
            if is_given or work.wording.fields
            else to_toml(work.wording)
        )
        out.write(text)
    # Where the file goes to standard output, nothing else may.
    has_file = common.is_file(args.output)
    lines = [text] * has_file + [*work.report()]
    print(
        "\n".join(map(visible, "\n".join(lines).split("\n"))),
        file=sys.stdout if has_file else sys.stderr,
    )
