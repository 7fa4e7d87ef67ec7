"""Two models' scores on the same rows: the variance of the difference of each row's influence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.mass import Array, Mass
from ...core.ranking import Ranking, Side
from ...core.scores import Scores
from ...metrics.catalogue import Query
from ...stats import delong
from ...stats.cumulants import Uncertainty
from .estimator import CAUTIOUS
from .paired import Change
from .score_influence import LOSS_OF, linearise, unseen_weights
from .scores import ScoreEstimator


def paired_scores(
    positive: Array,
    models: Sequence[Array],
    mass: Mass,
    keys: Mapping[str, Array],
    counts: Counts,
    query: Query,
    level: float,
    method: str = "auto",
) -> Change:
    """The second model less the first. `positive`, `mass` and `keys` are for each entry, as each model's scores are.

    For the ROC AUC of plain rows this is the test of DeLong, DeLong and Clarke-Pearson (1988). Otherwise it also
    allows for skewness, and for an unseen row on which the models differ as much as on any seen.
    """
    if query.base not in ("roc_auc", "average_precision", "log_loss", "brier") or query.label is not None:
        raise InputError(
            "Scores are compared on roc_auc, average_precision, log_loss or brier, for the positive class."
        )
    assert counts.positive is not None
    test = "delong" if query.base == "roc_auc" else "influence"
    rankings = [Ranking.of(scores, positive, mass, keys) for scores in models]
    first, second = (ScoreEstimator(Scores({counts.positive: x}), counts).value(query) for x in rankings)
    if np.isnan(value := second - first) or ("cluster" in keys and np.ptp(keys["cluster"]) == 0):
        return Change.of(query, value, None, level, test)
    linearised = [linearise(query.base, ranking) for ranking in rankings]
    weights, changes, unseen = np.max([unseen_weights(ranking) for ranking in rankings], 0), [], 0.0
    for at, chosen in enumerate((~positive, positive)):
        before, after = (
            x.influences[at].at(scores[chosen]) for x, scores in zip(linearised, models, strict=True)
        )
        side = Side(models[0][chosen], mass.take(chosen), {name: key[chosen] for name, key in keys.items()})
        changes.append(delong.Influence(side, after - before))
        unseen = max(unseen, float(np.abs(after - before).max(initial=0) * weights[at]))
    observed = delong.cumulants(value, [change for change in changes if change.side.total])
    clustering = delong.clustering(observed.variance, changes, delong.cluster_keys(rankings[0].sides))
    unseen /= clustering.effect**0.5  # the rows of its cluster would not all be as extreme
    plain = not keys and np.ptp(mass.second / mass.amount) < 1e-9 * weights[0]
    if observed.variance < 1e-24:  # no row's standing changed: allow for one that would have
        unseen = max(
            weight / (side.total + 2 * weight)
            for weight, (side, _) in zip(weights, changes, strict=True)
            if side.total
        )
    elif test == "delong" and plain and method != CAUTIOUS:
        observed, unseen = observed._replace(third=0.0), 0.0
    elif query.base not in LOSS_OF:  # an area's variance rests on the smaller side
        fewest = min(delong.effective_rows(side) for side in rankings[0].sides if side.total)
        clustering = clustering._replace(
            freedom=min(clustering.freedom, max(fewest / clustering.effect - 1, 1))
        )
    found = Uncertainty.around(observed, (-unseen, unseen), method == CAUTIOUS, clustering)
    return Change.of(
        query, value, found if found.freedom == np.inf else found.without_short_tails(), level, test
    )
