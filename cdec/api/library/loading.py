"""`cdec.load`: open any writer."""

from cdec.api.library import inputs
from cdec.api.library.errors import caller_errors
from cdec.api.library.generator import Generator
from cdec.api.library.inputs import Names, Records, StrPath
from cdec.api.writer_options import WriterOptions
from cdec.records import ReadOptions, Record, normalise_name
from cdec.search.settings import Settings
from cdec.writers.demands import Demands


def load(
    path: StrPath | None = None,
    *,
    device: str | None = None,
    precision: str | None = None,
    phrases: StrPath | None = None,
    wording: StrPath | None = None,
    pretrained: StrPath | None = None,
    examples: Records | None = None,
    instruction: str | None = None,
    endpoint: str | None = None,
    endpoint_model: str | None = None,
    max_requests: int | None = None,
    name_field: str | None = None,
    require_fields: Names = (),
    max_words: int | None = None,
    ban_words: Names = (),
) -> Generator:
    """Open a writer. The arguments choose it as the flags of `cdec-generate` do.

    `path` is a model folder or a checkpoint. Without one, the writer is an `endpoint`, a
    `pretrained` language model or a `wording` file; and with no argument, a proposed wording.

    `device` is CUDA when there is one, else the CPU. `precision` is fp32, bf16, fp16 or int8; by
    default, what the model folder records. `phrases` is a record table from `cdec-phrases train`:
    more evidence for `faithful`. `examples` are records with texts, for a language model's style.
    """
    with caller_errors():
        required = inputs.strings("require_fields", require_fields)
        demands = Demands(
            name_field=normalise_name(inputs.string("name_field", name_field) or ""),
            required_fields=tuple(map(normalise_name, required)),
            max_words=inputs.positive("max_words", max_words),
            banned_words=inputs.strings("ban_words", ban_words),
        )
        options = WriterOptions(
            path=inputs.absolute("path", path),
            phrases=inputs.absolute("phrases", phrases),
            wording=inputs.absolute("wording", wording),
            pretrained=inputs.name_or_folder("pretrained", pretrained),
            examples=() if examples is None else _read_examples(examples),
            instruction=inputs.string("instruction", instruction) or "",
            endpoint=inputs.string("endpoint", endpoint),
            endpoint_model=inputs.string("endpoint_model", endpoint_model),
            max_requests=inputs.positive("max_requests", max_requests),
            demands=demands,
            device=device,
            precision=precision,
        )
        options.check(Settings(faithful=True))  # the rest is checked at each call
        return open_generator(options)


def open_generator(options: WriterOptions) -> Generator:
    """Load what the options name, so that a mistake shows now. A default model waits until used."""
    if options.path:
        from cdec.api.generation import TrainedGenerator  # imports torch

        return TrainedGenerator(options)
    from cdec.api.library.untrained import UntrainedGenerator

    generator = UntrainedGenerator(options)
    generator._describer.load()
    return generator


def _read_examples(examples: Records) -> tuple[Record, ...]:
    from cdec.api.describing import first_examples

    records = inputs.open_records(examples, ReadOptions(), need_text=True, name="examples")
    return tuple(first_examples(records, "examples"))
