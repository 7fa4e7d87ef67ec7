"""The slider's stops and the curves that a page may show."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import fourfold as ff
from fourfold.analysis.curves.round_thresholds import FEWEST_ROWS, round_between
from fourfold.analysis.curves.summary import summarise_scores
from fourfold.analysis.page.scores import page_scores


def of(report):
    return page_scores(summarise_scores(report.counts, 0.95), report.counts, with_matrix=True)


def sample(rows, spread=1.0, seed=0):
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % 2
    return truth, 1 / (1 + np.exp(-spread * random.normal(2 * truth - 1)))


@pytest.mark.parametrize(
    ("low", "high", "roundest"),
    [
        (0.2993, 0.3004, 0.3),
        (0.22, 0.61, 0.5),
        (-3.2, 7.0, 0),
        (-0.37, -0.31, -0.35),
        (2, 3, 3),
        (1e-30, 3.7e-9, 3e-9),
    ],
)
def test_the_roundest_number(low, high, roundest):
    assert round_between(low, high) == pytest.approx(roundest)


@settings(max_examples=40)
@given(
    st.integers(4, 300),
    st.sampled_from([0.01, 1, 30]),
    st.sampled_from([np.float32, np.float64]),
    st.sampled_from([(1, 0), (1e6, -4e5)]),
    st.booleans(),
)
def test_no_row_can_be_picked_out(rows, spread, kind, scale, weighted):
    truth, score = sample(rows, spread, rows)
    score, weight = (score * scale[0] + scale[1]).astype(kind), 1 + weighted * np.arange(rows)
    own = of(ff.evaluate(truth, score=score, threshold=0.5, weight=weight)).classes[1]
    thresholds = np.array(own.slider.thresholds, kind)
    flagged = score >= thresholds[:, None]
    assert np.allclose(own.slider.rates.cells["TP"], flagged @ (truth * weight))
    between = -np.diff(flagged.sum(1))
    # The page's own matrix may lie close to an end, and tells that much itself.
    told = [at for at in (0, len(between) - 1) if own.slider.start in (at, at + 1)]
    assert (np.delete(between, told) >= FEWEST_ROWS).all()
    for found in own.curves:
        (curve,) = found.curves.values()
        assert len(curve.x) <= (rows // FEWEST_ROWS if found.kind == "reliability" else len(thresholds) + 1)


def test_saturated_scores_have_a_stop_near_any_recall():
    truth, score = sample(4000, 8)
    slider = of(ff.evaluate(truth, score=score)).classes[1].slider
    assert np.abs(np.diff(slider.rates.values["recall"])).max() < 0.02 and len(slider.thresholds) < 400


def test_the_start_is_the_pages_matrix_or_says_why_not():
    truth, score = sample(400)

    def start(pred, **options):
        slider = of(ff.evaluate(truth, pred, score=score, **options)).classes[1].slider
        return slider.thresholds[slider.start], slider.relation

    assert start(1 * (score >= 0.3)) == start(1 * (score >= 0.3), weight=score) == (0.3, "same")
    assert start(truth) == (0.5, "differs") and start(0 * truth) == (1, "same")


def test_binned_counts_are_not_shown_as_exact():
    truth, score = sample(400)
    counts = ff.evaluate(truth, score=score).counts
    page = ff.ConfusionMatrix(replace(counts, scores=counts.scores.binned(4))).report().to_html()
    assert "counts are approximate" in page and '<span class="count">≈ ' in page


def test_the_hand_till_terms_add_up():
    random = np.random.default_rng(0)
    truth, score = random.choice(3, 300, p=[0.6, 0.3, 0.1]), random.dirichlet([1, 1, 1], 300)
    found = of(ff.evaluate(truth, score=score))
    assert sum(found.summary.hand_till_terms.values()) == pytest.approx(found.workings[0].total, abs=1e-4)
    assert found.workings[0].total / 3 == pytest.approx(
        roc_auc_score(truth, score, multi_class="ovo"), abs=1e-4
    )


def test_a_thresholds_page_gives_the_same_counts_without_a_rows_score():
    curves = ff.curves(*sample(400))
    best = curves.best("f1")
    shown = float(re.search(r"score &gt;= ([\d.]+)", best.to_html())[1])
    assert shown != best.threshold and curves.at(shown).cells == best.matrix.cells


@pytest.mark.parametrize("weighted", [False, True])
def test_curves_without_a_slider_are_exact_and_single_out_no_row(weighted):
    random = np.random.default_rng(0)
    truth, weight = random.integers(14, size=1400), 1 + weighted * random.random(1400)
    score = random.dirichlet(np.ones(14), 1400) + 0.1 * np.eye(14)[truth]
    for index, own in of(ff.evaluate(truth, score=score, weight=weight)).classes.items():
        (roc,) = own.curves[0].curves.values()
        flagged, positive = score[:, index] >= roc.thresholds[:, None], truth == index
        assert own.slider is None and np.diff(flagged.sum(1)).min() >= FEWEST_ROWS
        assert np.allclose(roc.y, flagged @ (positive * weight) / weight[positive].sum())
        area = roc_auc_score(positive, score[:, index], sample_weight=weight)
        assert np.diff(roc.x) @ (roc.y[1:] + roc.y[:-1]) / 2 == pytest.approx(area, abs=0.01)
