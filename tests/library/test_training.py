import logging

import pytest

import cdec
from tests.conftest import execute
from tests.library.samples import LAMPS, lines

FLAGS = {"encoder_embed_dim": 16, "max_update": 4, "disable_validation": True, "cpu": True}
FLAGS["arch"] = "confident_pointer_generator"


def test_training_on_objects_gives_the_commands_model(small_data, tmp_path, caplog):
    train, valid = (
        lines((small_data.parent / f"{name}.jsonl").read_text(encoding="utf-8"))
        for name in ("train", "valid")
    )
    with caplog.at_level(logging.INFO, "cdec"):
        model = cdec.train([*train, 7], tmp_path / "a", valid=valid, skip_invalid=True, **FLAGS)
    assert "training confident_pointer_generator on 96 pairs" in caplog.text
    flags = ["--encoder-embed-dim", 16, "--max-update", 4, "--disable-validation", "--cpu"]
    execute("cdec-train", small_data, "--arch", FLAGS["arch"], "--save-dir", tmp_path / "b", *flags)
    ours, theirs = (tmp_path / run / "model" / "model.safetensors" for run in "ab")
    assert ours.read_bytes() == theirs.read_bytes()
    assert model.generate(valid[:1]) == cdec.load(tmp_path / "b").generate(valid[:1])


def test_bad_usage(small_data, tmp_path):
    with pytest.raises(cdec.CdecError, match=r"^records: no text column .* with text_field"):
        cdec.train(LAMPS, tmp_path)
    with pytest.raises(cdec.CdecError, match="is binarised already"):
        cdec.train(small_data, tmp_path, text_field="text")
    with pytest.raises(cdec.CdecError, match=r"^argument --arch.*invalid choice: 'lstm'"):
        cdec.train(small_data, tmp_path, arch="lstm")
