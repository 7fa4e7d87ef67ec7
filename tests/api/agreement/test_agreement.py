"""Agreement among raters, against published values and statsmodels."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import fourfold as ff
from fourfold.cli.running import run

pytestmark = pytest.mark.filterwarnings("ignore:No installed font")
NAMES = ("agreement", "fleiss_kappa", "krippendorff_alpha", "ordinal_alpha", "interval_alpha", "gwet_ac1")


def panel(seed, items=60, raters=4, classes=3, gaps=0.0, right=0.7):
    random = np.random.default_rng(seed)
    truth, noise = random.integers(classes, size=(items, 1)), random.integers(classes, size=(items, raters))
    frame = pd.DataFrame(
        np.where(random.random((items, raters)) < right, truth, noise), columns=[*"abcdef"][:raters]
    )
    return frame.mask(random.random((items, raters)) < gaps)


def test_published_values(shared):
    assert ff.agreement(data=shared / "published" / "fleiss1971.csv").metric("fleiss_kappa") == pytest.approx(
        0.4302445
    )
    result = ff.agreement(data=shared / "published" / "krippendorff_example.csv")
    # The alphas are Krippendorff's. The other three are from irrCAC 0.4.4.
    expected = [0.818182, 0.761169, 0.743421, 0.815388, 0.849107, 0.775444]
    assert [result.metric(name) for name in NAMES] == pytest.approx(expected, abs=1e-6)


def test_pandalm(shared):
    path, people = shared / "pandalm.csv", ["annotator1", "annotator2", "annotator3"]
    result = ff.agreement(*people, data=path)
    assert [round(kappa.value, 2) for kappa in result.pairs.values()] == [0.85, 0.88, 0.86]
    assert [result.metric(x) for x in NAMES[1:3]] == pytest.approx([0.864175, 0.864221], abs=1e-6)
    assert result.majority == pd.read_csv(path).majority.tolist()
    assert ff.agreement(*people, "gpt35", data=path, aliases={"Tie": 0}).to_dict()["odd_rater"] == "gpt35"
    with pytest.raises(ff.InputError, match="Name the raters"):
        ff.agreement(data=path)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 5))
def test_against_statsmodels_and_scikit_learn(seed, raters, classes):
    frame = panel(seed, raters=raters, classes=classes)
    result = ff.agreement(frame)
    assert result.metric("fleiss_kappa") == pytest.approx(
        fleiss_kappa(aggregate_raters(frame.to_numpy(int))[0])
    )
    assert result.kappa("a", "b").value == pytest.approx(cohen_kappa_score(frame.a, frame.b))


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_long_and_wide_tables_with_gaps_agree(seed):
    frame = panel(seed, gaps=0.35)
    long = frame.melt(ignore_index=False).reset_index()
    wide, result = ff.agreement(frame), ff.agreement(data=long, item="index", rater="variable", label="value")
    nameless = ff.agreement(data=long.dropna(), item="index", label="value")
    for name in NAMES:
        assert result.metric(name) == pytest.approx(wide.metric(name)) == nameless.metric(name)
    assert result.majority == wide.majority and result.disputed().rows == wide.disputed().rows
    for rater in result.to_dict()["raters"]:
        without = ff.agreement(frame.drop(columns=rater["rater"]))
        assert rater["alpha_without"] == pytest.approx(without.metric("krippendorff_alpha"))
    for own in wide.to_dict()["classes"]:
        against_rest = ff.agreement((frame == own["label"]).astype(float).mask(frame.isna()))
        assert own["alpha"] == pytest.approx(against_rest.metric("krippendorff_alpha"))


def test_coverage():
    true = ff.agreement(panel(0, items=100_000, gaps=0.2)).metric("krippendorff_alpha")
    limits = [ff.agreement(panel(seed, gaps=0.2)).interval("alpha") for seed in range(1, 101)]
    assert 0.9 <= np.mean([low <= true <= high for low, high in limits]) < 1


def test_raters_who_never_differ_still_get_an_interval():
    low, high = ff.agreement([0, 1] * 15, [0, 1] * 15).interval("fleiss_kappa")
    assert 0.75 < low < 0.9 and high == 1
    one_class = ff.agreement(["a"] * 5, ["a"] * 5)
    assert math.isnan(one_class.metric("alpha")) and "cannot be measured" in one_class.verdict
    assert one_class.interval("agreement")[0] < 0.7


def test_the_odd_rater_and_the_disputed_items():
    frame = panel(1, items=300, right=0.95)
    assert ff.agreement(frame).to_dict()["odd_rater"] is None
    record = ff.agreement(frame.assign(d=frame.d.mask(frame.index % 3 == 0, 2))).to_dict()
    assert record["odd_rater"] == "d" and record["raters"][3]["favours"] == 2
    result = ff.agreement(
        [*"aabx"], [*"aab", None], [*"abc", None], [*"aac", None], item=[*"pqrs"], ignore="x"
    )
    assert result.majority == ["a", "a", None, None] and result.labels == [*"abc"]
    assert [(x["item"], x["share"]) for x in result.disputed()] == [("r", 0.5), ("q", 0.75)]
    assert result.disputed(1)[0]["ratings"] == {"1": "b", "2": "b", "3": "c", "4": "c"}


def test_scales():
    frame = panel(2, classes=5)
    numbers, grades = ff.agreement(frame), ["poor", "fair", "good", "great", "best"]
    assert ff.agreement(frame / 2 + 9).metric("interval_alpha") == pytest.approx(
        numbers.metric("interval_alpha")
    )
    assert ff.agreement(frame / 2 + 9).metric("ordinal_alpha") == pytest.approx(
        numbers.metric("ordinal_alpha")
    )
    words = frame.map(lambda x: grades[int(x)])
    assert ff.agreement(words, labels=grades).metric("ordinal_alpha") == pytest.approx(
        numbers.metric("ordinal_alpha")
    )
    assert "ordinal_alpha" not in ff.agreement(words).metrics
    for name, message in (
        ("ordinal_alpha", "labels="),
        ("interval_alpha", "numbers"),
        ("kappa", "two raters"),
    ):
        with pytest.raises(ff.InputError, match=message):
            ff.agreement(words).metric(name)


def test_results_keep_no_view_of_the_input():
    first, second = np.array([0, 1, 1], np.uint8), np.array([0, 1, 1], np.uint8)
    result = ff.agreement(first, second)
    first[:] = second[:] = 0
    assert pickle.loads(pickle.dumps(result)).majority == [0, 1, 1]


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
@pytest.mark.parametrize("raters", [2, 3])
def test_every_format_names_the_raters(raters, lang, tmp_path):
    result = ff.agreement(
        panel(3, raters=raters, classes=2, gaps=0.1).rename(columns={"a": "<ann>"}), lang=lang
    )
    for ending in ("txt", "md", "csv", "html", "json", *["svg"] * (raters == 3)):
        result.save(tmp_path / f"x.{ending}")
    assert "&lt;ann&gt;" in result.to_html() and "<ann>" in str(result) and "<ann>" in str(result.items())
    assert not any(word in str(result) for word in ("Truth", "Predicted", "TP", "實際", "預測"))


def test_the_command(tmp_path, capsys):
    frame = panel(4, raters=3).rename_axis("id").astype(int)
    frame.to_csv(wide := tmp_path / "wide.csv")
    frame.melt(ignore_index=False).to_csv(long := tmp_path / "long.csv")
    for name in frame:
        frame[name].rename("answer").sample(frac=1, random_state=ord(name)).to_csv(tmp_path / f"{name}.csv")
    for arguments in (
        [wide],
        [wide, "--rater", "a,b,c"],
        [long, "--item", "id", "--rater", "variable", "--label", "value"],
        [*(tmp_path / f"{name}.csv" for name in frame), "--id", "id"],
    ):
        assert run(["agreement", *map(str, arguments), "--format", "json"]) == 0
        found = json.loads(capsys.readouterr().out)["metrics"]["gwet_ac1"]["value"]
        assert found == pytest.approx(ff.agreement(frame).metric("gwet_ac1"))
    assert run(["agreement", str(wide), "--id", "id", "--majority", "-o", str(tmp_path / "out.csv")]) == 0
    assert len(pd.read_csv(tmp_path / "out.csv")) == 60


@pytest.mark.parametrize(
    ("raters", "options", "message"),
    [
        (([0, 1],), {}, "two or more"),
        (([0, None], [None, 1]), {}, "No item has two"),
        (([], []), {}, "No item has two"),
        (([0, 1], [0]), {}, "has no partner"),
        (([0, 1], [0, 1]), {"weight": [1, 2]}, "does not apply"),
        ((np.zeros((2, 9)),), {}, "unclear which are the raters"),
        (("a", "a"), {"data": {"a": [0, 1]}}, "named twice"),
        ((), {"item": [1, 1], "rater": ["x", "x"], "label": [0, 1]}, "more than once"),
        ((), {"item": [1, None], "label": [0, 1]}, "no item"),
        ((), {"rater": ["x", "y"], "label": [0, 1]}, "needs item="),
    ],
)
def test_refusals(raters, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.agreement(*raters, **options)


def test_a_gate_judges_a_coefficient_by_its_bound():
    random = np.random.default_rng(2)
    truth = random.integers(3, size=400)
    good, poor = (
        ff.agreement(*np.where(random.random((3, 400)) < right, truth, random.integers(3, size=(3, 400))))
        for right in (0.9, 0.6)
    )
    gate = ff.check(good, "alpha >= 0.7", "fleiss_kappa >= 0.95")
    assert [x["status"] for x in gate.results] == ["pass", "fail"] and "400 items" in str(gate)
    assert gate.results[0]["low"] == pytest.approx(good.interval("alpha", level=0.9)[0])
    assert ff.check(good, baseline=good) and ff.check(poor, baseline=good).status == "fail"
    comparison = ff.compare(poor, good)
    assert comparison.winner == "B" and comparison.to_html("zh-TW")
    assert ff.plan("alpha >= 0.7", pilot=good).rows < 400
