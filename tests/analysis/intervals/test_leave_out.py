import numpy as np
import pytest
from pytest import approx

from fourfold.analysis.intervals.average_bias import ClassSizes
from fourfold.analysis.intervals.leave_out import LeaveOut, has_leave_out
from fourfold.analysis.intervals.outcomes import Outcomes
from fourfold.core.mass import Mass, collapse
from fourfold.metrics.catalogue import find
from fourfold.metrics.cells import Cells
from fourfold.metrics.compute import evaluate
from fourfold.stats.sample import Units

K = 6


@pytest.mark.parametrize(
    "name",
    [
        "macro_f1",
        "weighted_precision",
        "micro_f1",
        "mcc",
        "kappa",
        "macro_specificity",
        "macro_mcc",
        "macro_f1 - kappa",
    ],
)
@pytest.mark.parametrize("background", [None, 0])
def test_changes_equal_those_of_counting_again_without_each_cluster(name, background):
    random = np.random.default_rng(0)
    truth, cluster = random.integers(K, size=900), random.integers(150, size=900)
    pred = np.where(random.random(900) < 0.6, truth, random.integers(K + 1, size=900))
    weight, query = random.uniform(0.5, 2, 900), find(name)
    cells = Cells(K, truth, pred, weight, background=background)
    without = Cells(K, truth, pred, weight * (cluster != np.arange(150)[:, None]), background=background)
    removed = Outcomes.of_matrix(truth, pred, K).by_unit(
        Units(cluster, np.arange(900), weight, np.ones(150)), K
    )
    (rows, columns), mass = collapse([truth, pred], [K, K + 1], Mass(np.ones(900, int), weight, weight**2))
    sizes = ClassSizes.of_matrix(rows, columns, mass, K)
    changes, _ = LeaveOut(cells.margins, removed, cells.classes, cells.pooled_classes, sizes).changes(query)
    # A row's effect as a true negative of other classes is taken as linear.
    tolerance = 3e-5 if name in ("macro_specificity", "macro_mcc") else 1e-12
    assert has_leave_out(query)
    assert changes == approx(evaluate(query, without) - evaluate(query, cells), abs=tolerance)


def test_metrics_of_single_cells_are_left_to_draws():
    assert not any(has_leave_out(find(name)) for name in ("mutual_information", "macro_cen", "qwk", "f1"))
