"""Timelines find planted changes with their causes, and stay silent otherwise."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.metrics import f1_score
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from fourfold.cli.running import run
from fourfold.stats.changepoints import Series, _at_each_cut, find_cuts

WEEKS = np.arange(30)
LATE = WEEKS >= 18
MONDAY = date(2024, 1, 1)


def week(number):
    return MONDAY + timedelta(weeks=number)


def log(right=0.9, rows=1000, positives=0.3, seed=0, **columns):
    """Rows on every day of 30 weeks. Each argument is one value or one a week; `right` may be a pair, by class."""
    random = np.random.default_rng(seed)
    at = WEEKS.repeat(rows)
    truth = random.random(len(at)) < np.broadcast_to(positives, 30)[at]
    chances = [np.broadcast_to(x, 30)[at] for x in (right if isinstance(right, tuple) else (right, right))]
    pred = truth ^ (random.random(len(at)) > np.where(truth, chances[1], chances[0]))
    time = np.datetime64(MONDAY) + 7 * at + np.arange(len(at)) % 7
    return pd.DataFrame({"truth": truth * 1, "pred": pred * 1, "at": time, **columns})


def trend_of(frame, **options):
    return ff.timeline(data=frame, time="at", **{"every": "week"} | options)


@pytest.fixture(scope="module")
def dropped():
    return pd.concat([log((0.9, 0.9 - 0.3 * LATE), 300, site="b"), log(0.9, 600, seed=1, site="a")])


def test_each_period_agrees_with_references(dropped):
    weeks = dropped.groupby(dropped["at"].dt.to_period("W"))
    theirs = [f1_score(x["truth"], x["pred"], average="macro") for _, x in weeks]
    assert [x["value"] for x in trend_of(dropped, metric="macro_f1").to_dict()["periods"]] == pytest.approx(
        theirs
    )
    first, rows = trend_of(dropped).to_dict()["periods"][0], next(iter(weeks))[1]
    limits = proportion_confint((rows["truth"] == rows["pred"]).sum(), 900, method="wilson")
    assert (first["low"], first["high"]) == pytest.approx(limits)


def test_the_statistic_is_the_g_test():
    hits, rows = np.array([90, 85, 140.0]), np.array([100, 100, 200.0])
    theirs = chi2_contingency([[175, 25], [140, 60]], correction=False, lambda_="log-likelihood").statistic
    assert _at_each_cut(Series(hits / rows, rows))[1] == pytest.approx(theirs)


def test_wobble_is_seldom_a_change():
    random, rows = np.random.default_rng(3), np.full(52, 5000)
    shares = random.binomial(rows, random.normal(0.9, 0.01, (100, 52))) / rows
    assert sum(bool(find_cuts(Series(own, rows), 0.025)) for own in shares) <= 6


@pytest.mark.parametrize("metric", ["accuracy", "recall", "f1", "macro_f1", "mcc", "FN / N"])
def test_worse_rates_are_traced_to_their_class_and_group(dropped, metric):
    (change,) = trend_of(dropped, by="site", metric=metric).changes
    assert change.earliest <= week(18) <= change.latest
    assert (change.cause, change.label.name, change.group.name) == ("error_rates", 1, "b")
    later = dropped["at"].dt.date >= change.start
    sides = [ff.evaluate(data=dropped[own]).metric(metric) for own in (~later, later)]
    assert [change.before, change.after] == pytest.approx(sides)
    assert sum(change.parts.values()) == pytest.approx(change.after - change.before)
    assert change.interval[0] < change.after - change.before < change.interval[1]


def test_a_mix_of_classes_moves_accuracy_and_not_recall():
    frame = log((0.95, 0.7), positives=0.2 + 0.3 * LATE)
    frame["hint"] = frame["truth"] ^ (np.arange(len(frame)) % 5 == 0)  # a group that only follows the class
    (change,) = trend_of(frame, by="hint").changes
    assert (change.start, change.cause, change.label.name) == (week(18), "class_mix", 1)
    assert (
        trend_of(frame, metric="recall").changes == trend_of(frame, metric="balanced_accuracy").changes == []
    )


@pytest.mark.parametrize(
    "hard", [{"right": 0.7}, {"right": (0.95, 0.7), "positives": 0.8}], ids=["by its rates", "by its classes"]
)
@pytest.mark.parametrize("before", [0, 100], ids=["new", "grown"])
def test_a_mix_of_groups(hard, before):
    frame = pd.concat(
        [log((0.95, 0.7), 700, 0.1, site="a"), log(rows=before + 400 * LATE, seed=1, site="b", **hard)]
    )
    (change,) = trend_of(frame, by="site").changes
    assert (change.start, change.cause, change.group.name) == (week(18), "group_mix", "b")


def test_a_dip_a_spike_and_a_drift_are_told_apart():
    dip = trend_of(log(0.9 - 0.08 * ((WEEKS >= 10) & (WEEKS < 15))))
    assert [x.start for x in dip.changes] == [week(10), week(15)]
    spike = trend_of(log(0.9 - 0.3 * (WEEKS == 5) - 0.04 * LATE))
    assert ([x.start for x in spike.spikes], len(spike.changes)) == ([week(5)], 1)
    (drift,) = trend_of(log(0.95 - 0.008 * WEEKS)).changes
    assert drift.gradual
    (midweek,) = trend_of(log(0.9 - 0.15 * LATE - 0.15 * (WEEKS > 18))).changes
    assert midweek.start == week(18)


def test_an_incomplete_end_is_no_change_but_a_complete_one_is():
    frame = log(0.9 - 0.2 * (WEEKS == 29))
    assert [x.start for x in trend_of(frame).changes] == [week(29)]
    waiting = frame["truth"].mask((frame["at"].dt.date >= week(28)) & (frame.index % 10 == 0))
    for part, state in (
        (frame[frame["at"] < "2024-07-27"], "partial"),
        (frame.assign(truth=waiting), "labels_arriving"),
    ):
        trend = trend_of(part)
        assert (trend.changes, trend.to_dict()["periods"][-1]["state"]) == ([], state)
        assert ff.check(trend)


def test_weekdays_alone_and_a_lasting_lower_share_of_labels_are_complete():
    frame = log(0.9 - 0.1 * (WEEKS > 25))
    frame = frame[frame["at"].dt.day_of_week < 5]
    frame["truth"] = frame["truth"].mask((frame["at"].dt.date >= week(18)) & (frame.index % 2 == 0))
    trend = trend_of(frame)
    assert {x["state"] for x in trend.to_dict()["periods"]} == {"complete"}
    assert trend.changes[0].start == week(26)


def test_copies_of_rows_are_no_evidence_under_clusters_or_weights():
    frame = log(0.9, 50).rename_axis("case").reset_index()
    once = trend_of(frame)._trend.segments.metric.series
    for trend in (
        trend_of(pd.concat([frame] * 20), cluster="case"),
        trend_of(frame.assign(w=20), weight="w"),
    ):
        assert trend._trend.segments.metric.series.rows == pytest.approx(once.rows, rel=0.02)
        assert trend.changes == []


def test_timelines_add_up_save_and_load(dropped, tmp_path):
    options = {"time": "at", "by": "site", "metric": "recall"}
    whole = ff.timeline(data=dropped, **options)
    for number, (_, month) in enumerate(dropped.groupby(dropped["at"].dt.month)):
        ff.timeline(data=month, **options).save(tmp_path / f"{number}.json")
    added = sum(map(ff.load, tmp_path.iterdir()))
    assert (added.every, added.changes, added.periods) == ("week", whole.changes, whole.periods)
    assert (
        ff.timeline(added, every="month").periods
        == ff.timeline(data=dropped, every="month", **options).periods
    )
    with pytest.raises(ff.InputError, match="period month"):
        sum([trend_of(dropped), trend_of(dropped, every="month")]).periods  # noqa: B018


def test_a_report_has_a_section_and_a_finding(dropped, tmp_path):
    report = ff.evaluate(
        "truth", score="pred", data=dropped, time="at", by="site", metrics=["roc_auc", "recall"]
    )
    report.save(tmp_path / "report.json")
    loaded = ff.load(tmp_path / "report.json")
    assert "changed_over_time" in [finding.code for finding in loaded.findings]
    assert loaded.to_dict()["timeline"]["changes"][0]["start"] == "2024-05-06"
    assert "Recall by week" in loaded.to_text() and 'class="band"' in loaded.to_html()
    assert (
        ff.timeline(loaded, metric="recall").changes == trend_of(dropped, by="site", metric="recall").changes
    )


@pytest.mark.parametrize(
    ("right", "rule", "status"),
    [
        (0.9, (), "pass"),
        (0.9 - 0.08 * (WEEKS == 29), (), "fail"),
        (0.9 - 0.04 * LATE, (), "fail"),
        (0.9 - 0.04 * LATE, "accuracy >= baseline - 0.05", "pass"),
        (0.9 - 0.04 * LATE, "error_rate <= baseline", "fail"),
        (0.9 + 0.04 * LATE, (), "pass"),
        (0.9 - 0.1 * ((WEEKS > 22) & (WEEKS < 27)), (), "pass"),
        (0.8 + 0.15 * (WEEKS > 14) - 0.07 * (WEEKS > 26), (), "fail"),
        (0.9, "accuracy >= 0.95", "fail"),
        (0.9, "accuracy >= baseline + 0.001", "inconclusive"),
    ],
)
def test_check_judges_the_latest_periods(right, rule, status):
    assert ff.check(trend_of(log(right)), rule).status == status


def test_check_cannot_pass_a_metric_that_has_become_undefined():
    frame = log()
    frame.loc[frame["at"].dt.date >= week(28), "pred"] = 0
    assert ff.check(trend_of(frame, metric="precision")).status == "inconclusive"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": "fortnight"}, "every= takes"),
        ({"every": "year"}, "single period"),
        ({"metric": "TP + FP"}, "number of rows"),
        ({"metric": "roc_auc"}, "score"),
        ({"date_order": "us"}, "date_order"),
    ],
)
def test_bad_options_are_refused(dropped, options, message):
    with pytest.raises(ff.InputError, match=message):
        trend_of(dropped, **options)


ROW = st.tuples(
    st.sampled_from([0, 1, 2, None]), st.sampled_from([0, 1, 2, None]), st.integers(0, 9), st.integers(1, 500)
)


@settings(max_examples=25)
@given(
    st.lists(ROW, max_size=25),
    st.sampled_from(["accuracy", "precision[1]", "macro_f1", "mcc"]),
    st.booleans(),
)
def test_any_small_log_is_shown_whole(rows, metric, clustered):
    truth, pred, day, count = zip((0, 0, 0, 1), (1, 1, 1, 1), *rows, strict=True)
    options = {"by": np.arange(len(day)) % 2, "cluster": np.arange(len(day)) % 5 if clustered else None}
    trend = ff.timeline(
        truth, pred, time=np.add(day, 45000), every="day", count=count, metric=metric, **options
    )
    assert sum(period["rows"] for period in json.loads(trend.to_json())["periods"]) == sum(count)
    assert "<svg" in trend.to_html("zh-TW") and ff.check(trend).to_text()


def test_the_command_writes_every_format(dropped, tmp_path, capsys):
    dropped.replace({"site": {"b": "<b>|$x$"}}).to_csv(tmp_path / "log.csv", index=False)
    outputs = [
        x for end in ("html", "md", "json", "csv", "svg") for x in ("-o", str(tmp_path / f"out.{end}"))
    ]
    assert run(["timeline", str(tmp_path / "log.csv"), "--time", "at", "--by", "site", *outputs]) == 0
    assert "&lt;b&gt;" in (tmp_path / "out.html").read_text("utf-8")
    assert len((tmp_path / "out.csv").read_text("utf-8").splitlines()) == 31
    assert run(["timeline", str(tmp_path / "out.json"), "--metric", "recall"]) == 0
    assert "Recall fell" in capsys.readouterr().out
    assert run(["check", str(tmp_path / "out.json")]) == 1


def test_a_log_whose_first_row_has_no_truth_is_not_taken_for_a_matrix(tmp_path, capsys):
    lines = [f"{row % 2 if row else ''},1,2024-01-0{row % 3 + 1}" for row in range(9)]
    (tmp_path / "log.csv").write_text("\n".join(["truth,pred,at", *lines]))
    assert run(["timeline", str(tmp_path / "log.csv"), "--time", "at"]) == 0
    assert "8 rows" in capsys.readouterr().out


def test_the_latest_periods_are_printed_with_their_own_figures():
    random = np.random.default_rng(3)
    truth, pred = random.integers(3, size=(2, 4000))
    time = np.datetime64("2024-01-01") + random.integers(80, size=4000)
    trend = ff.timeline(truth, pred, time=time, every="day", metric="macro_f1")
    last = time == time.max()
    line = next(x for x in trend.to_text(width=200).splitlines() if x.startswith(str(time.max())))
    assert "The latest" in trend.to_text(width=200)
    assert f"{f1_score(truth[last], pred[last], average='macro'):.3f}" in line
