"""`fourfold entities`, `boxes` and `masks`, in both languages and with their pictures."""

import json

import numpy as np
import pytest
from PIL import Image

import fourfold as ff
from fourfold.cli.running import run

pytestmark = pytest.mark.filterwarnings("ignore:No installed font")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{at},Ann,B-PER,B-PER,{'O' if at % 2 else 'B-PER'},{at % 3}\n" for at in range(40))
    (tmp_path / "tags.csv").write_text("sentence,word,gold,new,old,site\n" + rows)
    (tmp_path / "both.conll").write_text("Ann B-PER B-PER\nLee I-PER O\n\nRome B-LOC I-LOC\n")
    boxes = [{"image_id": at, "category_id": 1, "bbox": [0, 0, 9, 9]} for at in range(40)]
    images = [{"id": at, "camera": "ab"[at % 2]} for at in range(40)]
    (tmp_path / "truth.json").write_text(json.dumps({"images": images, "annotations": boxes}))
    (tmp_path / "found.json").write_text(
        json.dumps([x | {"score": at / 40} for at, x in enumerate(boxes[:30])])
    )
    for name, cut in (("truth", 4), ("pred", 3)):
        (tmp_path / name).mkdir()
        for at in range(3):
            Image.fromarray((np.indices((8, 8))[0] < cut + at).astype(np.uint8) * 255).save(
                f"{name}/{at}.png"
            )


@pytest.mark.parametrize(
    ("command", "metric", "value", "english", "chinese"),
    [
        ("entities both.conll --examples 1", "micro_f1", 0.5, "[Ann Lee]PER", "邊界錯誤"),
        ("entities both.conll --strict", "micro_f1", 0, "1 invalid transition", "不合法"),
        ("entities tags.csv --truth gold --pred old --by site", "micro_recall", 0.5, "By site", "遺漏"),
        (
            "boxes truth.json found.json --by camera --view sizes",
            "micro_recall",
            0.5,
            "pycocotools",
            "物件大小",
        ),
        (
            "boxes truth.json found.json --threshold best --names 1=cat",
            "recall[cat]",
            0.75,
            "optimistic",
            "樂觀",
        ),
        ("masks truth pred --view iou", "iou", 12 / 15, "Worst images", "最差的影像"),
    ],
)
def test_reports(command, metric, value, english, chinese, capsys):
    assert run([*command.split(), "-o", "a.json", "-o", "a.html", "-o", "a.png"]) == 0
    assert english in capsys.readouterr().out
    assert ff.load("a.json").metric(metric) == pytest.approx(value)
    assert Image.open("a.png").width > 300
    assert (
        run([*command.partition(" --view")[0].split(), "--lang", "zh-TW"]) == 0
        and chinese in capsys.readouterr().out
    )


def test_a_requirement_that_cannot_be_shown_exits_with_3():
    assert run(["boxes", "truth.json", "found.json", "--require", "recall >= 0.3"]) == 0
    assert run(["boxes", "truth.json", "found.json", "--require", "recall >= 0.9"]) == 3


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("masks truth", "Name the truth and then the predictions"),
        ("masks truth nowhere", "no file or folder 'nowhere'"),
        ("masks truth pred -o truth/0.png", "is an input"),
        ("boxes found.json truth.json", "Pass the truth first"),
        ("entities tags.csv", "pred"),
    ],
)
def test_refusals(command, message, capsys):
    assert run(command.split()) == 2 and message in capsys.readouterr().err


@pytest.mark.parametrize("command", ["masks truth pred", "entities gold.conll model.conll"])
def test_plain_words_in_the_paths_say_which_is_the_truth(tmp_path, capsys, command):
    (tmp_path / "gold.conll").write_text("Ann B-PER\nRome B-LOC\n")
    (tmp_path / "model.conll").write_text("Ann B-PER\nRome O\n")
    name, truth, pred = command.split()
    assert run([name, truth, pred]) == 0
    expected = capsys.readouterr().out
    assert run([name, pred, truth]) == 0
    shown = capsys.readouterr()
    assert shown.out == expected and f"{truth} is taken as the truth" in shown.err
