"""cdec-wording: propose a sentence pattern for each field, for a person to read and edit."""

import argparse
from collections.abc import Sequence
from itertools import islice

from cdec.errors import CdecError
from cdec.pipeline.models import Models

from . import common, writing


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-wording", "Propose a wording file for cdec-generate --wording.")
    add = parser.add_argument
    add("--input", required=True, metavar="P", help="a file, a folder, a prefix, or -")
    common.add_output_arguments(parser)
    add("--pretrained", metavar="NAME", help="the language model that chooses, or its folder")
    add("--sample", type=common.positive, default=2000, metavar="N", help="records to read (2000)")
    common.add_cpu_argument(add)
    common.add_verifier_argument(add)
    writing.add_demand_arguments(parser, of_texts=False)
    common.add_input_arguments(parser)
    return common.run(parser, _propose, argv)


def _propose(args: argparse.Namespace) -> None:
    common.format_of(args.output, ["toml"])
    options = writing.options_of(args)
    models = Models(options)
    records = list(islice(writing.open_input(args, options, models), args.sample))
    if not records:
        raise CdecError(f"{args.input}: has no records; give the table that is to be described")

    from cdec.pipeline.generating import refuse_unknown_fields
    from cdec.pipeline.wordings import propose_wording

    refuse_unknown_fields(records, options, models)
    with common.open_output(args.output, args.overwrite) as out:
        out.write(propose_wording(records, options, models))
