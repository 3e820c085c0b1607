"""Loading the models and files that a writer needs."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from cdec.errors import CdecError
from cdec.options import Options
from cdec.records import ReadOptions, RecordStream, normalise_name
from cdec.records.limits import listing, quote
from cdec.records.names import loose_name
from cdec.records.pairs import holds_names

if TYPE_CHECKING:  # each takes long to import, and most runs need few of them
    from cdec.faithful.branches import Branch, History
    from cdec.models.causal.model import LanguageModel
    from cdec.store.trained import Trained
    from cdec.writers.wording.file import Wording

WRITER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


class Models:
    """What some options name. Each is loaded when it is first needed, and kept for later runs."""

    def __init__(self, options: Options) -> None:
        self._options = options
        # By verifier, what is known of the wording file's branches.
        self.branches: defaultdict[str | None, dict[Branch, History]] = defaultdict(dict)

    def load(self) -> "Models":
        """Load what the options name now, so that a mistake shows. A default model still waits."""
        _ = self.columns, self.wording
        if self._options.endpoint:
            from cdec.chat.address import Address

            Address(self._options.endpoint)
        elif self._options.pretrained:
            _ = self.language_model
        return self

    @property
    def columns(self) -> ReadOptions:
        """The roles that this writer gives to columns, for `read_records` to remember."""
        private = self.wording.meanings.private if self.wording else ()
        if self._options.path:
            reader = self.trained.reader
            return replace(reader, private=private)
        worded = self.wording.named_fields if self.wording else ()
        fields = (*self._options.named_fields, *worded)
        return ReadOptions(fields=fields, private=private, products=True)

    @property
    def trained(self) -> "Trained":
        return self.prepared[0]

    @cached_property
    def prepared(self) -> "tuple[Trained, str]":
        """The trained model on its device, and the precision that it runs in there."""
        from cdec.models.devices import choose_device
        from cdec.store.folder import load_model

        assert self._options.path
        device = choose_device(self._options.device, self._options.precision)
        trained = load_model(self._options.path)
        return trained, trained.prepare(device, self._options.precision)

    @cached_property
    def wording(self) -> "Wording | None":
        if not self._options.wording:
            return None
        from cdec.writers.wording.file import read_wording

        return read_wording(self._options.wording, self._options.lang)

    @cached_property
    def language_model(self) -> "LanguageModel":
        """The model that writes whole texts."""
        from cdec.models.causal.model import LanguageModel
        from cdec.models.devices import choose_device

        device = choose_device(self._options.device, self._options.precision)
        return LanguageModel(
            self._options.pretrained or WRITER_MODEL, device, self._options.precision
        )


def refuse_unknown_columns(records: RecordStream, wording: "Wording") -> None:
    """Refuse a wording that uses a column, or keeps one private, which the header lacks."""
    headings = records.headings if records.format in ("csv", "tsv", "xlsx") else []
    if not headings or any(holds_names(normalise_name(heading)) for heading in headings):
        return  # its cells may name further fields
    known = set(map(loose_name, headings))
    for name in (*(wording.named_fields if wording.text else ()), *wording.meanings.private):
        if loose_name(name) not in known:
            raise CdecError(
                f"{wording.source}: there is no column {quote(name)}; "
                f"give one of {listing(headings)}"
            )
