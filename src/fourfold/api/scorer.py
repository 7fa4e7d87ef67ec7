"""Any metric as a scikit-learn scorer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Unpack

from ..metrics.catalogue import find
from .curves.function import curves
from .inputs.options import Shared, class_options
from .matrix import confusion_matrix


@dataclass(frozen=True)
class Scorer:
    """What `scorer` returns. It is a class so that it can be pickled for parallel searches."""

    metric: str
    options: Shared

    def __call__(self, estimator: Any, features: Any, truth: Any, sample_weight: Any = None) -> float:
        options: Shared = {**self.options, "weight": sample_weight}
        entry = find(self.metric).metric
        if entry.needs_scores:
            score = (getattr(estimator, "predict_proba", None) or estimator.decision_function)(features)
            classes = list(estimator.classes_)
            if score.ndim == 1 or len(classes) == 2:  # a lone column scores the second class
                options["positive"] = options.get("positive", classes[1])
                score = score if score.ndim == 2 else score if options["positive"] == classes[1] else -score
            options["labels"] = classes
            value = curves(truth, score, **options).metric(self.metric)
        else:
            matrix = confusion_matrix(truth, estimator.predict(features), **options)
            value = matrix.metric(self.metric)
        return -value if entry.better == "lower" else value


def scorer(metric: str, **options: Unpack[Shared]) -> Scorer:
    """A metric or formula for `scoring=` in scikit-learn's searches and cross-validation.

    Those maximise, so a metric for which lower is better comes back negated, as their own "neg_" scorers do.

    Args:
        metric: Any metric's name, or a formula.
        **options: `positive`, `labels`, `ignore` and `missing`, as for `confusion_matrix`.

    Returns:
        A function of (estimator, X, y) that gives the metric.
    """
    class_options(options)
    find(metric)
    return Scorer(metric, options)
