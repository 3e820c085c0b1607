"""Download the full WikiBio release (Lebret, Grangier and Auli 2016; CC BY-SA 3.0)."""

import hashlib
import logging
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pooch
import requests

from cdec.errors import CdecError
from cdec.files import replacing

logger = logging.getLogger(__name__)

BASE_URL = (
    "https://raw.githubusercontent.com/DavidGrangier/wikipedia-biography-dataset/"
    "d0d6c789815142dcfb88a97f9fe9ed3dcd02ffcd"
)
# The git blob id of each part. Joined in this order, the parts are one zip.
PART_HASHES = (
    "81bee223780f07a407e702b12aeda1f9916b5531",
    "b13639cb6d9d1eaa2cc78c1484ef101302609e30",
    "3b35dd69c1e2269c08919a61affab451212107ad",
    "13fd8f09dddca04c29acba418cd22dda5d05edae",
    "bd3abaae0dc96c8a655c9508c8ab8054daf6bd3e",
    "b44306d1e619679ec55f801fb2b85e921de26b23",
    "1160dd084ac51d7127baaec9f0a0f4de82b29193",
    "a5042ba2ae73f7c5b97ac8bbcb9d9dd3f070d277",
    "818c99fa386cd1e22df51262a2d8695757c5ca17",
    "49bfa16179e53a5e1c0ee1a9b157e76027797986",
    "3ab26c36dd8bbe996275d275acbfad8fb9fdf157",
    "dad61932b158e786d914283702eeb84ffc7716ef",
    "e3ad19dc0047bba143868912cc7dc93f90277468",
    "ebeef12b9c8a5366047ca9bf2d7b6f4b1083aeac",
    "8b3bd706b38a00121b3a691456555a9f78012c42",
    "068dfc4fb3c58d6d02df6a5b04cf6fffb6f1738d",
)
_SPLITS = ("train", "valid", "test")
_FILES = {f"{split}.{suffix}" for split in _SPLITS for suffix in ("box", "sent", "nb")}
_RETRIES = 3
_TIMEOUT = 60  # seconds


def download_wikibio(hashes: Sequence[str] = PART_HASHES) -> dict[str, Path]:
    """Return the prefix of each split, downloading the release unless the cache has it."""
    cache = default_cache()
    folder, parts = cache / "wikibio", cache / "wikibio-parts"
    if not all((folder / name).is_file() for name in _FILES):
        base_url = (os.environ.get("CDEC_WIKIBIO_URL") or BASE_URL).rstrip("/")
        files = [parts / f"wikipedia-biography-dataset.z{n:02}" for n in range(len(hashes))]
        try:
            parts.mkdir(parents=True, exist_ok=True)
            for file, expected in zip(files, hashes, strict=True):
                _fetch(f"{base_url}/{file.name}", file, expected)
            logger.info("WikiBio: unpacking into %s", folder)
            _extract(files, folder)
            shutil.rmtree(parts)
        except OSError as error:
            raise CdecError(
                f"{cache}: cannot be written ({error.strerror or error}); "
                "free some space or set CDEC_CACHE to another folder"
            ) from error
    return {split: folder / split for split in _SPLITS}


def default_cache() -> Path:
    if own := os.environ.get("CDEC_CACHE"):
        return Path(own).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cdec"


def blob_hash(path: Path) -> str:
    """The id that git gives this file's content."""
    digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest()


def _fetch(url: str, file: Path, expected: str) -> None:
    """Download `url` to `file`, unless an earlier run did."""

    # pooch checks only plain digests, and the release publishes git's, so the check is here.
    def download(url: str, draft: str, _: object) -> None:
        pooch.HTTPDownloader(timeout=_TIMEOUT, chunk_size=1 << 20)(url, draft, None)
        if blob_hash(Path(draft)) != expected:
            raise ValueError("its content does not match the published hash")

    if file.exists() and blob_hash(file) != expected:
        file.unlink()
    store = pooch.Pooch(file.parent, "", {file.name: None}, {file.name: url}, _RETRIES)
    try:
        store.fetch(file.name, downloader=download)
    except (ValueError, requests.RequestException) as error:
        raise CdecError(
            f"{url}: download failed ({error}); "
            "run the command again to resume, or set CDEC_WIKIBIO_URL to a mirror"
        ) from error


def _extract(files: list[Path], folder: Path) -> None:
    """Join the parts into one zip, and unpack the corpus's files into `folder`."""
    with tempfile.TemporaryFile(dir=folder.parent) as joined, replacing(folder) as draft:
        for file in files:
            with file.open("rb") as part:
                shutil.copyfileobj(part, joined)
        draft.mkdir()
        try:
            with zipfile.ZipFile(joined) as archive:
                # Only names on our list are written, so no member chooses where it lands.
                members = {PurePosixPath(name).name: name for name in archive.namelist()}
                for name in sorted(_FILES):
                    with archive.open(members[name]) as member, (draft / name).open("wb") as out:
                        shutil.copyfileobj(member, out)
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            raise CdecError(
                f"{files[0].parent}: the parts do not make the WikiBio archive; "
                "delete this folder and download again"
            ) from error
