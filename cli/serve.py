"""cdec-serve: generate and audit over HTTP, with the models loaded once."""

import argparse
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cdec.api.writer_options import WriterOptions, check_writer_flags
from cdec.errors import CdecError
from cdec.records import ReadOptions
from cdec.search.settings import Settings

from . import common, writing

if TYPE_CHECKING:
    from cdec.server.service import Service

_EXAMPLES = """examples:
  cdec-serve --path DIR/model --faithful
  curl http://127.0.0.1:8000/generate --json '{"records": [{"name": "Ada Lovelace"}]}'"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = common.Parser("cdec-serve", "Answer POST /generate and POST /audit.", _EXAMPLES)
    add, positive = parser.add_argument, common.positive
    add("--path", type=Path, metavar="MODEL", help="DIR/model or a checkpoint, if you trained one")
    add("--host", default="127.0.0.1", help="any other than loopback needs $CDEC_SERVER_KEY")
    add("--port", type=common.port, default=8000, metavar="N", help="0 takes a free one (8000)")
    add("--max-body-size", type=positive, default=4_000_000, metavar="BYTES", help="(4000000)")
    add("--max-queue", type=positive, default=4096, metavar="N", help="records in hand (4096)")
    add(
        "--no-by-threshold",
        dest="every_threshold",
        action="store_false",
        help="leave by_threshold out of a trained model's results, which is faster",
    )
    writing.add_writer_arguments(parser)
    writing.add_demand_arguments(parser)
    writing.add_decoding_arguments(parser)
    writing.add_speed_arguments(parser.add_argument_group("speed").add_argument)
    common.add_column_arguments(parser.add_argument_group("reading records").add_argument)
    return common.run(parser, _serve, argv)


def _serve(args: argparse.Namespace) -> None:
    check_writer_flags(vars(args))
    settings = writing.read_settings(args, args.every_threshold)
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise CdecError("the server needs FastAPI and uvicorn; install cdec with its serve extra")
    from cdec.server.running import serve

    serve(
        partial(_load, args, settings),
        host=args.host,
        port=args.port,
        most_bytes=args.max_body_size,
        capacity=args.max_queue,
    )


def _load(args: argparse.Namespace, settings: Settings) -> "Service":
    from cdec.api.describing import read_examples
    from cdec.api.library.auditor import Auditor
    from cdec.api.library.loading import open_generator
    from cdec.server.service import Service

    columns = ReadOptions(
        text_field=args.text_field,
        id_field=args.id_field,
        ignore_fields=common.split_at_commas(args.ignore_fields),
        group_by=args.group_by,
    )
    if args.path:
        from cdec.process import tune_process

        tune_process()
    options = WriterOptions(
        path=args.path,
        phrases=args.phrases and Path(args.phrases),
        wording=args.wording,
        pretrained=args.pretrained,
        examples=tuple(read_examples(args.examples, columns)) if args.examples else (),
        instruction=args.instruction or "",
        endpoint=args.endpoint,
        endpoint_model=args.endpoint_model,
        max_requests=args.max_requests,
        demands=writing.read_demands(args),
        device="cpu" if args.cpu else None,
        precision=args.precision,
    )
    generator = open_generator(options)
    auditor = Auditor(verifier=args.verifier, device=options.device)
    service = Service(generator, auditor, settings, columns)
    service.warm_up()
    return service
