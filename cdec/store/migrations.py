"""Bringing a stored model or verifier of an earlier format to the present one.

No other code knows those formats. To change one, raise its version, add a step from the version
before, and add a sample to tests/stored/. A key that is no longer read needs no step, except in a
model header's `model`.
"""

from pathlib import Path
from typing import Any

from cdec.versions import check_version

FORMAT, VERSION = "cdec-model", 6
VERIFIER_FORMAT, VERIFIER_VERSION = "cdec-verifier", 3
Header = dict[str, Any]  # a folder's config.json, or the same inside a checkpoint


def upgrade_header(header: Header, path: Path) -> None:
    """Add what the header's version did not record. Raise if it is a later version's."""
    check_version(header, FORMAT, VERSION, path)
    for version in range(header["format_version"], VERSION):
        _STEPS[version](header)


def upgrade_weights(weights: dict[str, Any], prefix: str = "") -> None:
    """Remove the table that Transformer decoders had up to version 5, and that nothing reads."""
    weights.pop(f"{prefix}word_start", None)


def upgrade_flags(flags: dict[str, Any]) -> None:
    """Add to a checkpoint's flags the values that held before these flags existed."""
    _add_missing(flags, faithful=False, verifier="", tune="all")


def upgrade_statistics(stored: dict[str, Any]) -> None:
    """Add to an evidence.json whether its corpus is English, which up to version 5 was guessed."""
    counts = stored["habits"].get("words", {})
    commonest = ("the", "is", "was", "of", "and", "it", "with", "by", "from")
    english = sum(counts.get(word, 0) for word in commonest) > 0.05 * sum(counts.values())
    _add_missing(stored, english=english)


def upgrade_verifier(header: Header, path: Path) -> None:
    """Like `upgrade_header`, for a verifier.json. In version 1 all had this calibration."""
    check_version(header, VERIFIER_FORMAT, VERIFIER_VERSION, path)
    if header["format_version"] == 1:
        header["calibration"] = {
            "limit": 0.47,
            "strict_limit": 0.35,
            "spread": 0.3,
            "new_name_odds": 2.0,
            "new_number_odds": 4.0,
            "negligible": 0.1,
            "certain": 0.98,
            "likely": 0.75,
            "doubt_penalty": 0.15,
            "mean_penalty": 2.0,
            "most_with_no_mark": 0.28,
            "longest_value": 8,
        }
    if header["format_version"] <= 2:  # it vouched for every word that it did not mark
        header["calibration"]["checked_limit"] = header["calibration"]["limit"]


def upgrade_adapter(weights: dict[str, Any], header: Header) -> None:
    """Give an adapter of version 1 or 2 the two hints and the label that it lacks."""
    if header["format_version"] <= 2:
        # A new unit was an unknown word to it, and another item's value was a value.
        weights["hints"] = weights["hints"][[*range(9), 7, 9, 1, *range(10, 17)]]
        for name, never in (("labeller.weight", 0.0), ("labeller.bias", -30.0)):
            weights[name] = weights[name][[*range(6), 0]]
            weights[name][-1] = never


def _from_1(header: Header) -> None:
    """Version 1 had only the pointer-generators, and no file beside the vocabulary and weights."""
    _add_missing(header["model"], family="pointer_generator", copies=True, backbone=None)
    _add_missing(header, files={}, attachments={})


def _from_2(header: Header) -> None:
    """Version 2 had only the paper's form, and no Transformer decoder that copies."""
    _add_missing(header["model"], form="paper", copies_pieces=False, reward=3.0)
    if backbone := header["model"]["backbone"]:
        _add_missing(backbone, layers=[0, 0])


def _from_3(header: Header) -> None:
    """Version 3 always decoded in float32, with one search."""
    _add_missing(header["model"], precision="fp32", first_beam=None)


def _from_4(header: Header) -> None:
    """Version 4 never joined rows."""
    _add_missing(header["reader"], group_by=None)


def _from_5(header: Header) -> None:
    """Version 5 had only Eq. 5, and no instruction. Its `files` held short checksums of some."""
    _add_missing(header["model"], confidence="paper", instruction="")
    _add_missing(header, checksums=header.pop("files"))


_STEPS = {1: _from_1, 2: _from_2, 3: _from_3, 4: _from_4, 5: _from_5}


def _add_missing(stored: dict[str, Any], **values: Any) -> None:
    stored |= values | stored
