import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import fourfold as ff

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.choice(list("abc"), 200)
WIDE = {
    name: np.where(RANDOM.random(200) < share, TRUTH, "a") for name, share in (("old", 0.6), ("new", 0.8))
}
LONG = pd.concat(
    pd.DataFrame({"item": range(200), "truth": TRUTH, "pred": pred, "system": name})
    for name, pred in WIDE.items()
)


def compare(frame, **options):
    return ff.compare(data=frame, model="system", id="item", **options)


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_a_long_table_gives_what_the_wide_one_does(metric, tmp_path):
    shuffled = pd.concat([LONG[:1], LONG[1:].sample(frac=1, random_state=0)])
    shuffled.to_csv(path := tmp_path / "long.csv", index=False)
    wide = ff.compare(TRUTH, WIDE, metric=metric).to_dict()
    assert compare(shuffled, metric=metric).to_dict() == compare(path, metric=metric).to_dict() == wide
    assert (
        ff.compare(LONG.truth, LONG.pred, model=LONG.system, id=LONG["item"], metric=metric).to_dict() == wide
    )


def test_models_picks_and_orders():
    more = pd.concat([LONG, LONG[:200].assign(system="other", pred="z")])
    result = compare(more, models=["new", "old"])
    assert result.models == ["new", "old"] and "z" not in result.meta.labels
    assert result.difference == approx(-compare(LONG).difference)


def test_a_stream_does_not_guess_its_baseline():
    with pytest.raises(ff.InputError, match="models="):
        ff.check(compare(iter([LONG])))
    assert ff.check(compare(iter([LONG]), models=["old", "new"])) and ff.check(
        compare(iter([LONG])).pair("old", "new")
    )


def test_repeating_a_run_adds_no_certainty():
    once, thrice = compare(LONG), compare(pd.concat([LONG] * 3))
    assert (thrice.p_value, *thrice.interval) == approx((once.p_value, *once.interval))
    assert "up to 3 runs" in " ".join(str(thrice).split())


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_every_item_counts_the_same_however_often_it_ran(seed):
    random = np.random.default_rng(seed)
    runs = LONG.iloc[np.repeat(np.arange(400), random.integers(1, 5, 400))]
    runs = runs.assign(pred=np.where(random.random(len(runs)) < 0.3, "b", runs.pred))
    means = (runs.truth == runs.pred).groupby([runs.system, runs["item"]]).mean().groupby("system").mean()
    result = compare(runs)
    assert result.values == approx(means.to_dict())
    assert compare(runs.sample(frac=1, random_state=seed), models=["old", "new"]).p_value == approx(
        result.p_value
    )


def test_an_item_that_a_model_skipped():
    gaps = LONG[:-20]
    assert compare(gaps).values["new"] == approx((WIDE["new"] == TRUTH)[:-20].sum() / 200)
    dropped = compare(gaps, missing="drop")
    assert dropped.values == approx({name: (pred == TRUTH)[:-20].mean() for name, pred in WIDE.items()})
    assert dropped.to_dict()["left_out"] == {"no_prediction": 20}
    with pytest.raises(ff.InputError, match="20 of the items have no row for 'new'"):
        compare(gaps, missing="error")


def test_groups_weights_scores_and_shown_rows():
    frame = LONG.assign(half=LONG["item"] // 100, w=LONG["item"] % 3 + 1, text="q" + LONG["item"].astype(str))
    result = compare(frame, by="half", weight="w", show="text")
    wide = ff.compare(TRUTH, WIDE, by=np.arange(200) // 100, weight=np.arange(200) % 3 + 1)
    assert result.groups[1].interval == approx(wide.groups[1].interval)
    fixed = np.flatnonzero((WIDE["old"] != TRUTH) & (WIDE["new"] == TRUTH))
    assert [row["values"]["text"] for row in result.fixed_rows] == [f"q{at}" for at in fixed[:50]]
    scores = np.random.default_rng(1).normal(frame.truth == "a")
    long = compare(frame.drop(columns="pred").assign(s=scores), score="s", positive="a")
    assert long.interval == approx(ff.compare(TRUTH, score=np.split(scores, 2), positive="a").interval)


@pytest.mark.parametrize(
    ("frame", "options", "says"),
    [
        (LONG.assign(item=LONG["item"] // 2), {}, "more than one true label"),
        (LONG.assign(item=LONG["item"].where(LONG["item"] > 0)), {}, "id has empty values"),
        (LONG.assign(system=LONG.system.where(LONG["item"] > 0)), {}, "model has empty values"),
        (LONG.assign(item=range(400)), {}, "not the row"),
        (LONG[:200], {}, "two or more models"),
        (LONG, {"models": ["old", "neu"]}, "no model 'neu'"),
    ],
)
def test_refusals_name_the_cause(frame, options, says):
    with pytest.raises(ff.InputError, match=says):
        compare(frame, **options)


@pytest.mark.parametrize("judged", [False, True])
def test_partial_truth_is_estimated_as_in_the_wide_table(judged):
    random = np.random.default_rng(2)
    truth = np.where((WIDE["old"] != WIDE["new"]) | (random.random(200) < 0.3), TRUTH, None)
    judge = np.where(random.random(200) < 0.9, TRUTH, "b")
    frame = LONG.assign(truth=[*truth, *[None] * 200], cheap=np.tile(judge, 2))  # the truth is written once
    with warnings.catch_warnings(action="ignore"):
        wide = ff.compare(truth, WIDE, judge=judge if judged else None)
        long = compare(frame, judge="cheap" if judged else None)
    assert (long.difference, *long.interval) == approx((wide.difference, *wide.interval))
    assert long.difference == approx(compare(LONG).difference, abs=0.02)


def test_a_judge_gives_an_item_one_label():
    with pytest.raises(ff.InputError, match="judge gives the id"):
        compare(LONG.assign(cheap=LONG.pred), judge="cheap")


@pytest.mark.parametrize("runs", [1, 3])
def test_features_find_what_they_do_in_the_wide_table(runs, tmp_path):
    age = np.arange(200) % 50 + 20
    models = {"old": TRUTH, "new": np.where(age >= 60, "z", TRUTH)}
    frame = LONG.assign(pred=np.concatenate(list(models.values())), age=np.tile(age, 2))
    pd.concat([frame] * runs).to_csv(path := tmp_path / "long.csv", index=False)
    (expected,) = ff.compare(TRUTH, models, features={"age": age}).slices
    for features in ("age", True):
        (found,) = compare(path, features=features).slices
        assert (found.rule, found.rows) == (expected.rule, runs * expected.rows) == ("age ≥ 60", runs * 40)
