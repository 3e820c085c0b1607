"""Importing a user's own plugins."""

from argparse import Namespace
from pathlib import Path

from fairseq.utils import import_user_module

from cdec.errors import CdecError


def import_user_dir(folder: str) -> None:
    """Import the package as fairseq's `--user-dir` does."""
    if not Path(folder, "__init__.py").is_file():
        raise CdecError(f"{folder}: has no __init__.py; give --user-dir a package of plugins")
    import_user_module(Namespace(user_dir=folder))
