"""`cdec.load`, and the `cdec.Generator` that every writer looks like from Python."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec
from urllib.parse import urlsplit

from cdec.api import inputs
from cdec.api.errors import caller_errors
from cdec.api.inputs import Names, Records, StrPath
from cdec.api.pickling import Reloadable
from cdec.errors import CdecError
from cdec.options import Options
from cdec.pipeline import generating
from cdec.pipeline.models import Models, refuse_unknown_columns
from cdec.records import ReadOptions, Record, normalise_name, records_from_objects
from cdec.records.nesting import record_to_object
from cdec.results import Generation

P = ParamSpec("P")


def _listed(stream: Callable[P, Iterator[Generation]]) -> Callable[P, list[Generation]]:
    @wraps(stream, assigned=())
    def generate(*args: P.args, **kwargs: P.kwargs) -> list[Generation]:
        """Return one result for each record, in order. The arguments are those of `stream`."""
        return list(stream(*args, **kwargs))

    generate.__qualname__ = "Generator.generate"
    return generate


class Generator(Reloadable[Options, Models]):
    """A writer of any kind. Get one from `load` or `train`; the constructor is not public."""

    def stream(
        self,
        records: Records,
        *,
        threshold: float = Options.threshold,
        faithful: bool = Options.faithful,
        verifier: StrPath | None = None,
        as_of: int | None = Options.as_of,
        beam: int = Options.beam,
        nbest: int = Options.nbest,
        lenpen: float | None = Options.lenpen,
        min_len: int | None = Options.min_len,
        max_len: int | None = Options.max_len_b,
        no_repeat_ngram_size: int = Options.no_repeat_ngram_size,
        batch_size: int = Options.batch_size,
        text_field: str | None = None,
        id_field: str | None = None,
        ignore_fields: Names = (),
        group_by: str | None = None,
        skip_invalid: bool = False,
    ) -> Iterator[Generation]:
        """Like `generate`, but lazy, in bounded memory. `records` are dicts, a DataFrame or a path.

        No word of a text has less confidence than `threshold`: the default model leaves out its
        phrase, and one in the paper's form the word alone. `as_of` is the year that decides the
        tense; by default, the training corpus's. With `faithful`, each result has a `status`;
        `verifier` is "learned", "matching" or a folder.
        With `skip_invalid` a malformed record gives no result, and the others keep their ids.
        """
        with caller_errors():
            reading = inputs.read_options(
                text_field, id_field, ignore_fields, group_by, skip_invalid
            )
            ignored = reading.ignore_fields
            options = replace(
                self._arguments,
                examples=tuple(_without(example, ignored) for example in self._arguments.examples),
                # A language model finds its confidences only when it is asked for every threshold.
                every_threshold=not self._arguments.path,
                threshold=threshold,
                faithful=faithful,
                verifier=None if verifier is None else os.fspath(verifier),
                as_of=as_of,
                beam=beam,
                nbest=nbest,
                lenpen=lenpen,
                min_len=min_len,
                max_len_b=max_len,
                no_repeat_ngram_size=no_repeat_ngram_size,
                batch_size=batch_size,
            )
            options.refuse_unused()
            read = inputs.open_records(records, reading, remembered=self._loaded.columns)

        def results() -> Iterator[Generation]:
            with caller_errors():
                if self._loaded.wording:
                    refuse_unknown_columns(read, self._loaded.wording)
                yield from (text for _, text in generating.generate(read, options, self._loaded))

        return results()

    generate = _listed(stream)

    def _load(self) -> Models:
        return Models(self._arguments).load()

    def _paths(self) -> Iterable[Path | str | None]:
        return self._arguments.path, self._arguments.wording, self._arguments.pretrained

    def __reduce__(self) -> tuple[Any, ...]:
        if "@" in urlsplit(self._arguments.endpoint or "").netloc:
            raise CdecError(
                "the endpoint's URL holds a password, which a pickle would keep; "
                "set CDEC_API_KEY on each machine instead"
            )
        return super().__reduce__()


def load(
    path: StrPath | None = None,
    *,
    device: str | None = None,
    precision: str | None = None,
    wording: StrPath | None = None,
    lang: str | None = None,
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
    `pretrained` language model, a template learned from `examples`, or a `wording` file; and with
    no argument, a proposed wording. `lang` is the locale of a wording's values.

    `device` is CUDA when there is one, else the CPU. `precision` is fp32, bf16, fp16 or int8; by
    default, what the model folder records. `examples` are records with texts.
    """
    with caller_errors():
        required = inputs.strings("require_fields", require_fields)
        options = Options(
            path=inputs.absolute("path", path),
            wording=inputs.absolute("wording", wording),
            lang=lang or None,
            pretrained=inputs.name_or_folder("pretrained", pretrained),
            examples=() if examples is None else _read_examples(examples),
            instruction=instruction or None,
            endpoint=endpoint or None,
            endpoint_model=endpoint_model or None,
            max_requests=Options.max_requests if max_requests is None else max_requests,
            name_field=normalise_name(inputs.string("name_field", name_field) or ""),
            require_fields=tuple(map(normalise_name, required)),
            max_words=max_words,
            ban_words=inputs.strings("ban_words", ban_words),
            device=None if device is None else str(device),  # it may be a `torch.device`
            precision=precision,
        )
        replace(options, faithful=True).refuse_unused()  # the rest is checked at each call
        return Generator(options)


def _read_examples(examples: Records) -> tuple[Record, ...]:
    records = inputs.open_records(
        examples,
        ReadOptions(),
        need_text=True,
        name="examples",
        remembered=ReadOptions(products=True),
    )
    return generating.first_examples(records, "examples")


def _without(example: Record, ignored: tuple[str, ...]) -> Record:
    """Read an example again without these fields, which were named after it was first read."""
    if not ignored:
        return example
    optional = ReadOptions(ignore_fields=ignored)
    (again,) = records_from_objects([record_to_object(example)], remembered=optional)
    return replace(again, references=example.references, columns=example.columns)
