import json
from xml.etree import ElementTree

import pytest

from cdec.report.plot import precision_recall_plot
from cdec_cli import score, sweep

from .lines import generated

SVG = "{http://www.w3.org/2000/svg}"
WORDS = [
    ("Ada", 0.9), ("is", 0.8), ("a", 0.8), ("famous", 0.1), ("poet", 0.4), ("from", 0.7),
    ("Leeds", 0.9), (".", 0.9),
]  # fmt: skip
TEXTS = {
    0.0: "Ada is a famous poet from Leeds.",
    0.125: "Ada is a poet from Leeds.",
    0.4: "Ada is a poet from Leeds.",
    0.5: "Ada is a from Leeds.",
    1.0: "",
}
OTHER = "Bo is a cook."


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.csv").write_text(
        "name,job,home,text\nAda,poet,Leeds,Ada is a poet from Leeds.\nBo,cook,Rome,Bo is a cook.\n"
    )
    lines = [
        generated(TEXTS[0.125], WORDS, threshold=0.125),
        generated(OTHER, [(word, 1.0) for word in ("Bo", "is", "a", "cook", ".")], id=1),
    ]
    (tmp_path / "out.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return ["--input", "people.csv", "--hyp", "out.jsonl"]


def test_each_threshold_scores_as_its_texts_would(files, tmp_path, capsys):
    assert sweep.main([*files, "--json", "--thresholds", *map(str, reversed(TEXTS))]) == 0
    points = json.loads(capsys.readouterr().out)["thresholds"]
    for point, (threshold, text) in zip(points, TEXTS.items(), strict=True):
        (tmp_path / "out.txt").write_text(f"{text}\n{OTHER}\n")
        score.main(["--input", "people.csv", "--hyp", "out.txt", "--json", "--bootstrap", "1"])
        [system] = json.loads(capsys.readouterr().out)["systems"]
        assert point["threshold"] == threshold
        assert all(point[name] == system[name] for name in ("bleu", "parent", "length"))
    assert [point["texts_changed"] for point in points] == [0, 50, 50, 50, 50]
    assert [round(point["words_deleted"] * 13 / 100) for point in points] == [0, 1, 1, 2, 8]


def test_the_table_and_the_plot(files, tmp_path, capsys):
    assert sweep.main([*files, "--plot", "p.svg", "--thresholds", "0", "0.125", "0.4", "0.5"]) == 0
    table = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert table[2][:3] == ["0.125", "100.00", "100.00"]
    labels = {text.text for text in ElementTree.parse(tmp_path / "p.svg").iter(SVG + "text")}
    assert {"0", "0.125–0.4", "0.5", "PARENT recall"} <= labels


def test_the_plot_places_each_threshold_and_rings_the_best():
    scores = {0: (70, 50, 58), 0.1: (80, 48, 60), 0.2: (80, 48, 60), 0.5: (85, 30, 44)}
    points = [
        {"threshold": threshold, "parent": {"precision": p, "recall": r, "f1": f1}}
        for threshold, (p, r, f1) in scores.items()
    ]
    [axes] = precision_recall_plot(points).axes
    labels = {text.get_text(): text.xy for text in axes.texts}
    assert labels == {"0": (50, 70), "0.1–0.2": (48, 80), "0.5": (30, 85)}
    assert axes.lines[1].get_xydata().tolist() == [[48, 80]]


@pytest.mark.parametrize("threshold", ["0.125", "1"])
def test_a_plot_of_one_point(files, tmp_path, threshold):
    assert sweep.main([*files, "--plot", "p.svg", "--thresholds", threshold]) == 0
    assert threshold in {t.text for t in ElementTree.parse(tmp_path / "p.svg").iter(SVG + "text")}


def test_a_plot_is_not_overwritten_unasked(files, tmp_path):
    (tmp_path / "p.svg").write_text("mine")
    assert sweep.main([*files, "--plot", "p.svg"]) == 2
    assert (tmp_path / "p.svg").read_text() == "mine"
    assert sweep.main([*files, "--plot", "p.svg", "--overwrite"]) == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("out.jsonl", "Ada.\nBo.\n", "out.jsonl, line 1: has no words with confidences"),
        ("people.csv", "name,job\nAda,poet\nBo,cook\n", "--text-field"),
        ("people.csv", "name,text\nAda,\nBo,\n", "people.csv: has no references"),
    ],
)
def test_bad_input(files, tmp_path, capsys, name, content, message):
    (tmp_path / name).write_text(content)
    assert sweep.main(files) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
