import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

import fourfold as ff

N = 6000


def customers(seed=0, rows=N):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plan": random.choice(["basic", "intl", "family", "student"], rows),
            "minutes": random.normal(200, 50, rows).round(1),
            "calls": random.poisson(2, rows),
            "member": random.random(rows) < 0.5,
            "income": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(10, 1, rows)),
            "joined": np.datetime64("2023-01-01") + random.integers(6 * 10**7, size=rows).astype("m8[s]"),
            "note": [
                f"note {at} " + "bla " * words for at, words in enumerate(random.integers(60, size=rows))
            ],
        }
    )
    return frame, random


def answers(weak, random, rate=0.6):
    truth = random.integers(2, size=len(weak))
    return truth, truth ^ (random.random(len(weak)) < np.where(weak, rate, 0.08))


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.fixture(scope="module")
def planted():
    frame, random = customers()
    weak = ((frame.plan == "intl") & (frame.minutes < 180)).to_numpy()
    truth, pred = answers(weak, random)
    return frame, truth, pred, weak


def figures(found):
    return [(x.rule, x.rows, *(f"{y:.8g}" for y in (x.value, *x.interval, x.p_value))) for x in found]


@pytest.mark.parametrize(
    ("rule", "weak"),
    [
        ("plan = intl and minutes < 180", lambda x: (x.plan == "intl") & (x.minutes < 180)),
        ("member = True and calls ≥ 4", lambda x: x.member & (x.calls >= 4)),
        ("calls = 2", lambda x: x.calls == 2),
        ("plan ≠ basic", lambda x: x.plan != "basic"),
        ("180 ≤ minutes < 200", lambda x: (x.minutes >= 180) & (x.minutes < 200)),
        ("income is missing", lambda x: x.income.isna()),
        ("joined ≥ 2024-07-01", lambda x: x.joined >= "2024-07-01"),
        ("joined is on Saturday or Sunday", lambda x: x.joined.dt.day_of_week >= 5),
        ("hour of joined < 6", lambda x: x.joined.dt.hour < 6),
        ("length of note ≥ 200", lambda x: x.note.str.len() >= 200),
    ],
)
def test_each_kind_of_condition_is_found_worded_and_applied(rule, weak):
    frame, random = customers()
    (found,) = ff.slices(*answers(weak(frame), random, 0.8), features=frame)
    other = customers(1, 500)[0]
    assert found.rule == rule
    assert (found.mask(other) == weak(other)).all()


def test_three_conditions_and_one():
    frame, random = customers()
    weak = (frame.plan == "intl") & frame.member & (frame.minutes < 200)
    truth, pred = answers(weak, random, 0.8)
    assert overlap(ff.slices(truth, pred, frame, depth=3)[0].mask(frame), weak) > 0.95
    assert {len(x.conditions) for x in ff.slices(truth, pred, frame, depth=1)} == {1}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("accuracy", metrics.accuracy_score),
        ("recall", metrics.recall_score),
        ("precision", metrics.precision_score),
        ("f1", metrics.f1_score),
        ("fpr", lambda *x, **options: 1 - metrics.recall_score(*x, pos_label=0, **options)),
    ],
)
def test_figures_are_those_of_the_rows_in_the_mask(planted, metric, reference, weighted):
    frame, truth, pred, weak = planted
    weight = np.random.default_rng(1).uniform(0.5, 3, N) if weighted else None
    (found,) = ff.slices(truth, pred, frame, metric=metric, weight=weight)
    mask = found.mask(frame)
    assert overlap(mask, weak) > 0.8 and found.rows == mask.sum() and found.p_value < 1e-6
    for rows, value in ((mask, found.value), (~mask, found.outside.value)):
        own = None if weight is None else weight[rows]
        assert value == pytest.approx(reference(truth[rows], pred[rows], sample_weight=own))
    assert found.interval[0] < found.value < found.interval[1]
    assert found.matrix.metric(metric) == pytest.approx(found.value)


def test_share_of_errors_and_a_wider_interval_towards_the_rest(planted):
    frame, truth, pred, _ = planted
    (found,) = ff.slices(truth, pred, frame)
    assert found.error_share == pytest.approx(found.mask(frame)[truth != pred].mean())
    low, high = found.matrix.interval("accuracy")
    assert found.interval[0] == pytest.approx(low) and found.interval[1] > high


def test_noise_gives_nothing():
    frame, random = customers(rows=1500)
    results = [ff.slices(*answers(np.zeros(1500), random), frame.iloc[:, :5]) for _ in range(20)]
    assert sum(map(len, results)) <= 1
    empty = next(found for found in results if not found)
    assert list(empty) == [] and "No slice" in str(empty)
    with pytest.raises(IndexError, match="empty"):
        empty[0]


@pytest.mark.parametrize("pred", [[0, 1] * 20, [1, 0] * 20])
def test_a_model_that_is_always_right_or_always_wrong_has_no_weak_slice(pred):
    assert not ff.slices([0, 1] * 20, pred, {"x": range(40)})


def test_bad_clusters_are_no_slice_but_a_real_one_is_found_among_them():
    random = np.random.default_rng(0)
    cluster = np.arange(12_000) // 60
    frame = (
        pd.DataFrame(random.normal(size=(200, 5))[cluster]).add_prefix("site").assign(x=random.random(12_000))
    )
    rate = np.where(random.random(200) < 0.05, 0.9, 0.07)[cluster]
    truth, draws = np.ones(12_000, int), random.random(12_000)
    assert ff.slices(truth, draws > rate, frame)
    assert not ff.slices(truth, draws > rate, frame, cluster=cluster)
    (found,) = ff.slices(truth, draws > rate + 0.25 * (frame.x >= 0.9), frame, cluster=cluster)
    assert found.rule == "x ≥ 0.9"


def test_two_slices_come_worst_first_and_once_each():
    frame, random = customers()
    rate = np.where(frame.income.isna(), 0.7, np.where(frame.plan == "family", 0.4, 0.05))
    found = ff.slices(np.ones(N, bool), random.random(N) > rate, frame)
    assert [x.rule for x in found] == ["income is missing", "plan = family"]


def test_a_slice_that_only_holds_a_harder_class_is_marked(planted):
    frame, random = customers()
    truth = np.where(random.random(N) < np.where(frame.plan == "intl", 0.7, 0.1), "fox", "cat")
    pred = np.where(random.random(N) < np.where(truth == "fox", 0.5, 0.05), "dog", truth)
    found = ff.slices(truth, pred, frame)
    assert (found[0].rule, found[0].harder_class) == ("plan = intl", "fox") and "Mix of classes" in str(found)
    assert not ff.slices(truth, pred, frame, metric="recall[fox]")
    assert ff.slices(*planted[1:3], planted[0])[0].harder_class is None


@pytest.mark.parametrize("metric", ["accuracy", "recall", "fpr", "precision", "macro_f1"])
def test_where_a_new_model_got_worse(planted, metric):
    frame, truth, old, _ = planted
    random = np.random.default_rng(5)
    worse = (frame.calls >= 4).to_numpy()
    new = np.where(worse & (random.random(N) < 0.4), 1 - truth, old)
    comparison = ff.compare(truth, old, new, features=frame, metric=metric)
    (found,) = comparison.slices
    assert found.rule == "calls ≥ 4" and found.rule in str(comparison) and found.rule in comparison.to_json()
    assert found.value == pytest.approx(
        ff.compare(truth[worse], old[worse], new[worse], metric=metric).difference
    )
    assert found.value == pytest.approx(found.matrix.metric(metric) - found.baseline.metric(metric))
    assert figures(ff.slices(truth, new, frame, baseline=old, metric=metric)) == figures([found])
    assert not ff.slices(truth, old, frame, baseline=new, metric=metric)


def test_the_result_is_the_same_from_any_source_order_or_batching(planted, tmp_path):
    frame, truth, pred, _ = planted
    table = frame.assign(truth=truth, pred=pred)
    expected = figures(ff.slices(truth, pred, frame))
    table.to_csv(tmp_path / "rows.csv", index=False, na_rep="NA")
    table.to_parquet(tmp_path / "rows.parquet")
    ordered = table.sort_values(["income", "pred"])
    for data in (
        table.sample(frac=1, random_state=0),
        [ordered[at : at + 700] for at in range(0, N, 700)],
        tmp_path / "rows.csv",
        pl.scan_parquet(tmp_path / "rows.parquet"),
        duckdb.read_parquet(str(tmp_path / "rows.parquet")),
    ):
        assert figures(found := ff.slices(data=data)) == expected and found.searched == list(frame.columns)
    assert (found[0].mask(tmp_path / "rows.csv") == found[0].mask(frame)).all()


def test_counted_and_left_out_rows_are_as_if_written_out_or_absent(planted):
    frame, truth, pred, _ = planted
    table = frame.assign(truth=truth, pred=pred, times=np.arange(N) % 3)
    written = table.loc[table.index.repeat(table.times)].drop(columns="times")
    assert figures(ff.slices(data=table, count="times")) == figures(ff.slices(data=written))
    some = table.assign(truth=np.where(table.minutes > 260, 9, truth))
    assert figures(ff.slices(data=some, ignore=9)) == figures(ff.slices(data=some[some.truth != 9]))


def test_ids_and_giveaways_are_skipped_and_named_unless_asked_for(planted):
    frame, truth, pred, _ = planted
    random = np.random.default_rng(2)
    extra = {
        "customer_id": (random.permutation(10**5)[:N], "id"),
        "ticket": ([f"T{at:06}" for at in range(N)], "id"),
        "n": (np.arange(N), "id"),
        "proba_1": (random.random(N), "output"),
        "status": (np.where(truth, "left", "stayed"), "truth"),
        "p": ((pred + random.random(N)) / 2, "pred"),
        "fine": (truth == pred, "errors"),
        "country": ("TW", "constant"),
        "tags": ([["a"], ["a", "b"]] * (N // 2), "unreadable"),
    }
    table = frame.assign(truth=truth, pred=pred, **{name: column for name, (column, _) in extra.items()})
    found = ff.slices(data=table)
    assert found.skipped == {name: reason for name, (_, reason) in extra.items()}
    assert all(f'"{name}"' in str(found) for name in extra)
    assert figures(found) == figures(ff.slices(truth, pred, frame))
    assert ff.slices(data=table, features=["fine", "plan"])[0].rule == "fine = False"


@pytest.mark.parametrize(
    ("column", "rule"), [(["intl"] * 10 + ["home"] * 30, "x = intl"), (range(20, 60), "x < 30")]
)
def test_a_feature_that_matches_the_errors_is_a_finding_unless_it_is_a_flag_or_a_loss(column, rule):
    assert (
        ff.slices(data={"truth": [1, 0] * 20, "pred": [0, 1] * 5 + [1, 0] * 15, "x": column})[0].rule == rule
    )


def test_an_array_a_series_and_a_list_of_texts(planted):
    frame, truth, pred, _ = planted
    array = frame[["calls", "minutes"]].to_numpy()
    found = ff.slices(truth, pred, array)[0]
    assert "column 1 <" in found.rule and found.mask(array).sum() == found.rows
    for column, rule in ((frame.plan, "plan = intl"), (frame.plan.tolist(), "feature = intl")):
        found = ff.slices(truth, pred, column)[0]
        assert found.rule == rule and (found.mask(column) == (frame.plan == "intl")).all()


def test_a_report_shows_its_slices_and_keeps_them_when_saved(planted, tmp_path):
    frame, truth, pred, _ = planted
    report = ff.evaluate(
        truth, score=0.1 + 0.8 * pred, features=frame, by=frame.member, cluster=np.arange(N) // 2
    )
    (found,) = report.slices
    assert "weak_slice" in [x.code for x in report.findings]
    report.save(tmp_path / "report.json")
    loaded = ff.load(tmp_path / "report.json")
    assert str(loaded) == str(report) and loaded.to_html() == report.to_html() and found.rule in str(report)
    assert (loaded.slices[0].mask(frame) == found.mask(frame)).all() and loaded.slices[
        0
    ].matrix == found.matrix
    with pytest.raises(ff.InputError, match="features="):
        _ = (report + report).slices


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
def test_every_format_has_the_rule_as_text_and_no_other_value(planted, lang):
    frame, truth, pred, _ = planted
    found = ff.slices(truth, pred, frame.replace({"plan": {"intl": "<b>$x$"}}), lang=lang)
    assert json.loads(found.to_json())["slices"][0]["rule"] == found[0].rule
    assert "&lt;b&gt;$x$" in found.to_html() and "<b>$x$" in found.to_text()
    for text in (found.to_html(), found.to_json(), found.to_markdown(), found.to_csv()):
        assert "student" not in text and "bla" not in text.replace("black", "").replace("blank", "")
    assert max(map(len, found.to_text().splitlines())) <= 80
    assert len(found.plot(lang="en").get_yticklabels()) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no features to search"),
        ({"features": {"x": [1] * 40}}, "no usable feature.*'x'"),
        ({"features": {"x": [1] * 39}}, "40 rows but feature x has 39"),
        ({"features": ["age", "plan"]}, "pass data="),
        ({"features": {"x": range(40)}, "metric": "recall[2]", "labels": [0, 1, 2]}, "undefined"),
        ({"features": {"x": range(40)}, "depth": 4}, "1, 2 or 3"),
        ({"features": {"x": range(40)}, "metric": "mcc"}, "mcc is not one"),
        ({"features": {"x": range(40)}, "baseline": [0] * 40, "score": [0.5] * 40}, "no score="),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.slices([0, 1] * 20, [0, 1, 1, 1] * 10, **options)
