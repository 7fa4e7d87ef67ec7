"""Finished reports on the same sentences or images are compared cluster by cluster."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.compare.by_cluster import joint_rows
from fourfold.core.keys import CLUSTER, PRED, TRUTH

TAGS = ["O", "B-A", "I-A", "B-Z", "I-Z"]


def taggers(size=200):
    """The second is the first with a few more errors, and the sentences differ much in difficulty."""
    random = np.random.default_rng(0)
    truth, *noise = random.choice(5, (3, size, 8), p=[0.6, 0.1, 0.1, 0.1, 0.1])
    first = np.where(random.random(truth.shape) < random.beta(0.4, 1, (size, 1)), noise[0], truth)
    return truth, first, np.where(random.random(truth.shape) < 0.04, noise[1], first)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_joint_rows_give_back_each_models_clusters(weighted):
    truth, *preds = taggers()
    weight = np.arange(200) % 3 + 1 if weighted else None
    counts = [ff.entities(truth, pred, names=TAGS, weight=weight).counts for pred in preds]
    rows, k = joint_rows(*counts), counts[0].k
    ids = np.union1d(*(own.clusters.columns[CLUSTER].values for own in counts))
    for own, answers in zip(counts, (rows.first, rows.second), strict=True):
        found, expected, table = *np.zeros((2, len(ids), k, k)), own.clusters
        np.add.at(found, (rows.cluster, rows.truth, answers), rows.mass.amount)
        cluster = np.searchsorted(ids, table.columns[CLUSTER].decode())
        expected[cluster, table.codes(TRUTH), table.codes(PRED)] = table.mass.amount
        found[:, own.background_index, own.background_index] = 0
        assert np.allclose(found, expected)


def test_the_interval_agrees_with_resampling_sentences(tmp_path):
    truth, *preds = taggers()
    reports = [ff.entities(truth, pred, names=TAGS) for pred in preds]
    totals = np.zeros((2, 200, 2))  # twice the right entities, and the true plus the predicted ones
    for model, report in enumerate(
        ff.entities(truth, pred, names=TAGS, by=range(200), bins=0) for pred in preds
    ):
        for at, group in report.groups.items():
            for (true, said), count in group.cells.items():
                totals[model, at] += 2 * count * (true == said), count * ((true != "O") + (said != "O"))
    drawn = np.random.default_rng(1).multinomial(200, [1 / 200] * 200, 4000) @ totals
    expected = np.quantile(np.diff(drawn[..., 0] / drawn[..., 1], axis=0), [0.025, 0.975])
    reports[0].save(tmp_path / "first.json")
    result = ff.compare(ff.load(tmp_path / "first.json"), reports[1])
    # It is somewhat wider, as it also allows for a kind of sentence that the sample lacks.
    assert np.mean(result.interval) == pytest.approx(expected.mean(), abs=0.002) and result.winner == "A"
    assert 0.95 < np.ptp(result.interval) / np.ptp(expected) < 1.5
    assert np.ptp(result.interval) < np.ptp(reports[0].interval("micro_f1")) / 2


def test_models_that_invent_different_types_are_still_paired():
    truth, first, second = taggers()
    second[0, 0] = 5
    reports = [ff.entities(truth, pred, names=[*TAGS, "B-B"]) for pred in (first, second)]
    result = ff.compare(*reports)
    assert result.difference == pytest.approx(reports[1].metric("micro_f1") - reports[0].metric("micro_f1"))
    assert np.ptp(result.interval) < 0.05


def test_other_sentences_are_not_paired():
    truth, first, _ = taggers()
    halves = [ff.entities(truth[at::2], first[at::2], names=TAGS).counts for at in (0, 1)]
    assert joint_rows(*halves) is None


def test_wnut17s_systems_are_ranked(shared):
    systems = ["arcada", "uh_ritual", "sjtu_adapt", "spinningbytes"]
    result = ff.compare(
        *(ff.entities("gold", name, data=shared / "wnut17.csv") for name in systems), models=systems
    )
    assert result.ranking == ["uh_ritual", "spinningbytes", "sjtu_adapt", "arcada"] and result.winner is None
