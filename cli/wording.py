"""cdec-wording: propose a sentence pattern for each field, for a person to read and edit."""

import argparse
from collections.abc import Sequence
from itertools import islice

from cdec.errors import CdecError

from . import common, writing


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-wording", "Propose a wording file for cdec-generate --wording.")
    add = parser.add_argument
    add("--input", required=True, metavar="P", help="a file, a folder, a prefix, or -")
    common.add_output_arguments(parser)
    add("--pretrained", metavar="NAME", help="the language model that chooses, or its folder")
    add("--sample", type=common.positive, default=2000, metavar="N", help="records to read (2000)")
    add("--cpu", action="store_true", help="leave the GPU alone")
    common.add_verifier_argument(add)
    writing.add_demand_arguments(parser, of_texts=False)
    common.add_input_arguments(parser)
    return common.run(parser, _propose, argv)


def _propose(args: argparse.Namespace) -> None:
    common.format_of(args.output, ["toml"])
    demands = writing.read_demands(args)
    records = list(islice(common.read_to_describe(args, demands.named_fields), args.sample))
    if not records:
        raise CdecError(f"{args.input}: has no records; give the table that is to be described")

    from cdec.api.describing import Describer

    device = "cpu" if args.cpu else None
    describer = Describer(
        pretrained=args.pretrained,
        demands=demands,
        verifier=args.verifier,
        device=device,
    )
    with common.open_output(args.output, args.overwrite) as out:
        describer.write_wording(out, records)
