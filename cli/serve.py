"""cdec-serve: generate and audit over HTTP, with the models loaded once."""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from cdec.errors import CdecError

from . import common, writing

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
    # A language model finds its words' confidences only when it is asked for every threshold.
    options = writing.options_of(args, every_threshold=args.every_threshold or not args.path)
    options.refuse_unused()
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise CdecError("the server needs FastAPI and uvicorn; install cdec with its serve extra")
    from cdec.pipeline.models import Models
    from cdec.server.running import serve
    from cdec.server.service import Service
    from cdec.verify.explained import explaining
    from cdec.verify.loading import load_verifier

    def load() -> Service:
        if args.path:
            from cdec.process import tune_process  # imports torch

            tune_process()
        models, verifier = Models(options).load(), load_verifier(options.verifier, options.device)
        verifier = explaining(verifier, models.wording.meanings if models.wording else None)
        service = Service(options, models, verifier, common.read_options(args))
        service.warm_up()
        return service

    serve(
        load, host=args.host, port=args.port, most_bytes=args.max_body_size, capacity=args.max_queue
    )
