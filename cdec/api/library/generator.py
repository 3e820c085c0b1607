"""`cdec.Generator`: what every writer looks like from Python."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec
from urllib.parse import urlsplit

from cdec.api.library.errors import caller_errors
from cdec.api.library.inputs import Names, Records, StrPath, open_records, read_options
from cdec.api.library.pickling import Reloadable
from cdec.api.writer_options import WriterOptions
from cdec.errors import CdecError
from cdec.records import ReadOptions, Record
from cdec.results import Generation
from cdec.search.settings import Settings

P = ParamSpec("P")


def _listed(stream: Callable[P, Iterator[Generation]]) -> Callable[P, list[Generation]]:
    @wraps(stream, assigned=())
    def generate(*args: P.args, **kwargs: P.kwargs) -> list[Generation]:
        """Return one result for each record, in order. The arguments are those of `stream`."""
        return list(stream(*args, **kwargs))

    generate.__qualname__ = "Generator.generate"
    return generate


class Generator(Reloadable[WriterOptions]):
    """A writer of any kind. Get one from `load` or `train`; the constructor is not public."""

    def __init__(self, options: WriterOptions) -> None:
        self._set_options(options)

    def stream(
        self,
        records: Records,
        *,
        threshold: float = Settings.threshold,
        faithful: bool = Settings.faithful,
        verifier: StrPath | None = None,
        as_of: int | None = Settings.as_of,
        beam: int = Settings.beam,
        nbest: int = Settings.nbest,
        lenpen: float | None = Settings.lenpen,
        min_len: int | None = Settings.min_len,
        max_len: int | None = Settings.max_len_b,
        no_repeat_ngram_size: int = Settings.no_repeat_ngram_size,
        batch_size: int = Settings.batch_size,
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
            settings = Settings(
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
            self._options.check(settings)
            options = read_options(text_field, id_field, ignore_fields, group_by, skip_invalid)
            read = open_records(records, options, remembered=self._remembered)

        def results() -> Iterator[Generation]:
            with caller_errors():
                yield from (generation for _, generation in self._write(read, settings))

        return results()

    generate = _listed(stream)

    @abstractmethod
    def _write(
        self, records: Iterable[Record], settings: Settings
    ) -> Iterator[tuple[Record, Generation]]:
        """Yield each record with its text."""

    @abstractmethod
    def _check_demands(self, records: Sequence[Record]) -> None:
        """Raise what `_write` would for a field that is demanded but unknown."""

    @property
    def _remembered(self) -> ReadOptions:
        """The columns that must never reach the writer as fields."""
        return ReadOptions()

    def _paths(self) -> Iterable[Path | str | None]:
        options = self._options
        return options.path, options.phrases, options.wording, options.pretrained

    def __reduce__(self) -> tuple[Any, ...]:
        if "@" in urlsplit(self._options.endpoint or "").netloc:
            raise CdecError(
                "the endpoint's URL holds a password, which a pickle would keep; "
                "set CDEC_API_KEY on each machine instead"
            )
        return super().__reduce__()
