"""A change on the hub must not change a default model."""

import re
from types import SimpleNamespace

import pytest

from cdec.models.families import FAMILIES
from cdec.models.pretrained.backbone import from_hub
from cdec.pipeline.models import WRITER_MODEL
from cdec.verify.learned import folder

LOADER = SimpleNamespace(from_pretrained=lambda _, revision, **__: revision)
COMMIT = re.compile("[0-9a-f]{40}")


def test_each_default_model_is_loaded_at_a_commit_and_any_other_from_its_branch():
    backbones = {family.pretrained for family in FAMILIES.values() if family.pretrained}
    for name in (*backbones, WRITER_MODEL):
        assert COMMIT.fullmatch(from_hub(LOADER, name)), name
    assert from_hub(LOADER, "someone/their-model") == "main"


def test_the_verifiers_base_is_fetched_at_a_commit(monkeypatch):
    asked = []

    def offline(name, revision, **_):
        asked.append(revision)
        raise OSError

    monkeypatch.setattr(folder, "snapshot_download", offline)
    with pytest.raises(folder.BaseUnavailable):
        folder.load_model(folder.SHIPPED)
    assert {bool(COMMIT.fullmatch(revision)) for revision in asked} == {True}
