"""Fetching the full WikiBio release (Lebret, Grangier and Auli 2016; CC BY-SA 3.0)."""

import hashlib
import http.client
import logging
import os
import shutil
import tempfile
import urllib.error
import urllib.request
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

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
_ATTEMPTS = 4
_MAX_PART = 200_000_000  # bytes; GitHub holds no file of even half this size


def download_wikibio(
    cache: str | Path | None = None,
    base_url: str | None = None,
    *,
    hashes: Sequence[str] = PART_HASHES,
    timeout: float = 60,
) -> dict[str, Path]:
    """The prefixes of "train", "valid" and "test", downloaded unless the cache has them."""
    cache = Path(cache) if cache else default_cache()
    folder, parts = cache / "wikibio", cache / "wikibio-parts"
    if not all((folder / name).is_file() for name in _FILES):
        base_url = (base_url or os.environ.get("CDEC_WIKIBIO_URL") or BASE_URL).rstrip("/")
        if not base_url.startswith(("http://", "https://")):
            raise CdecError(f"{base_url}: not a web address; CDEC_WIKIBIO_URL must begin with http")
        files = [parts / f"wikipedia-biography-dataset.z{n:02}" for n in range(len(hashes))]
        try:
            parts.mkdir(parents=True, exist_ok=True)
            for number, (file, expected) in enumerate(zip(files, hashes, strict=True), 1):
                logger.info("WikiBio: part %d of %d", number, len(files))
                _fetch(f"{base_url}/{file.name}", file, expected, timeout)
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


def _fetch(url: str, file: Path, expected: str, timeout: float) -> None:
    """Bring `file` to the expected content. Only its hash says that it is complete."""
    if file.exists() and blob_hash(file) == expected:
        return
    for _ in range(_ATTEMPTS):
        failure = _continue(url, file, timeout)
        if file.exists() and blob_hash(file) == expected:
            return
        if failure is None:
            failure = "its content does not match the published hash"
            file.unlink(missing_ok=True)
    raise CdecError(
        f"{url}: download failed ({failure}); "
        "run the command again to resume, or set CDEC_WIKIBIO_URL to a mirror"
    )


def _continue(url: str, file: Path, timeout: float) -> str | None:
    """Append the rest of `url` to `file`. Returns why it stopped short, if it did."""
    have = file.stat().st_size if file.exists() else 0
    try:
        request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
        response = urllib.request.urlopen(request, timeout=timeout)
    except urllib.error.HTTPError as error:
        error.close()
        return None if error.code == 416 else f"HTTP {error.code}"  # 416: nothing is left
    except (OSError, ValueError, http.client.HTTPException) as error:
        return " ".join(str(getattr(error, "reason", error)).split())
    # A server that does not know Range sends the whole file.
    with response, file.open("ab" if response.status == 206 else "wb") as out:
        while out.tell() <= _MAX_PART:
            try:
                chunk = response.read1(1 << 20)
            except (OSError, http.client.HTTPException):
                return "the connection was lost"
            if not chunk:
                return "the connection was lost" if response.length else None
            out.write(chunk)
    return None


def _extract(files: list[Path], folder: Path) -> None:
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
