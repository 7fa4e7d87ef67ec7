"""scikit-learn's classification metrics, on Fourfold's counts. Switch by changing the import.

>>> from fourfold.sklearn import f1_score
>>> f1_score([0, 1, 1, 1], [0, 1, 1, 0])
0.8

Arguments, results, errors and warnings follow scikit-learn 1.9, also where Fourfold's own rules differ:
docs/sklearn.md lists those places. scikit-learn need not be installed.
"""

from . import alerts
from .areas import average_precision_score, roc_auc_score
from .classwise import (
    f1_score,
    fbeta_score,
    jaccard_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from .curves import precision_recall_curve, roc_curve
from .losses import brier_score_loss, log_loss, top_k_accuracy_score
from .matrices import confusion_matrix, multilabel_confusion_matrix
from .overall import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    hamming_loss,
    matthews_corrcoef,
    zero_one_loss,
)
from .report import classification_report

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "balanced_accuracy_score",
    "brier_score_loss",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "log_loss",
    "matthews_corrcoef",
    "multilabel_confusion_matrix",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "top_k_accuracy_score",
    "zero_one_loss",
]


def __getattr__(name: str) -> type[Warning]:
    """`UndefinedMetricWarning` is scikit-learn's wherever that is installed, so one filter serves both."""
    if name != "UndefinedMetricWarning":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return alerts.warning_to_filter()
