"""Errors as a caller who has no command line should see them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from cdec.errors import CdecError

_SAME_NAME = """
    as_of ban_words beam endpoint endpoint_model examples group_by id_field ignore_fields
    instruction lenpen max_requests max_words min_len name_field nbest no_repeat_ngram_size path
    pretrained require_fields text_field threshold verifier wording
"""
_KEYWORDS = {f"--{name.replace('_', '-')}": name for name in _SAME_NAME.split()} | {
    "--encoding cp1252": 'pandas.read_csv(path, dtype=str, encoding="cp1252")',
    "--faithful": "faithful=True",
    "--hyp": "texts",
    "--input": "records",
    "--max-len-b": "max_len",
    "--ref": "references",
    "--skip-invalid": "skip_invalid=True",
    "--verifier matching": 'verifier="matching"',
}
_FLAG = re.compile(r"(?<![^ ])--(verifier matching|encoding cp1252|[a-z-]+)")


@contextmanager
def caller_errors() -> Iterator[None]:
    """Raise `CdecError` for a file that cannot be read too, and name keywords in place of flags."""
    try:
        yield
    except OSError as error:
        raise CdecError(f"{error.filename or 'a file'}: {error.strerror or error}") from error
    except CdecError as error:
        error.args = (_FLAG.sub(lambda flag: _KEYWORDS.get(flag[0], flag[0]), str(error)),)
        raise
