import cdec
from cdec.writers.endpoint import EndpointWriter


def test_a_column_that_the_wording_names_is_a_field(tmp_path):
    (tmp_path / "w.toml").write_text('[fields]\ntarget = "It aims at {value}."')
    [result] = cdec.load(wording=tmp_path / "w.toml").generate([{"name": "Bo", "target": 300}])
    assert result.text == "Bo aims at 300."


def test_an_ignored_column_of_the_examples_is_not_sent(monkeypatch):
    sent = []

    def keep_prompts(writer, requests):
        sent.extend(map(writer._prompts.messages, requests))
        return [[] for _ in requests]

    monkeypatch.setattr(EndpointWriter, "write", keep_prompts)
    row = {"name": "Orb", "colour": "red", "cost": "hush", "maker": {"fee": "hush"}}
    row |= {"Option1 Name": "Fee", "Option1 Value": "hush", "specs": [["Margin", "hush"]]}
    writer = cdec.load(endpoint="http://127.0.0.1:1/v1", examples=[row | {"text": "Orb is red."}])
    writer.generate([row], ignore_fields=["cost", "maker", "Option1 Value", "margin"])
    assert "Orb is red." in str(sent)
    assert "hush" not in str(sent)
