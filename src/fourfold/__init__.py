"""How good a classifier is, how sure that is, where it fails and whether to ship it.

>>> import fourfold as ff
>>> report = ff.evaluate([0, 0, 1, 1], [0, 1, 1, 1])
>>> report.accuracy, report.tp
(0.75, 2)

Then `print(report)`, `report.explain()`, `report.plot()` or `report.save("report.html")`.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from .core.errors import InputError as InputError
from .core.version import VERSION as _VERSION

if _TYPE_CHECKING:
    from .api.agreement.function import agreement as agreement
    from .api.agreement.result import Agreement as Agreement
    from .api.agreement.result import RatedItems as RatedItems
    from .api.check import Check as Check
    from .api.check import check as check
    from .api.compare.function import compare as compare
    from .api.compare.result import Comparison as Comparison
    from .api.confusions import Errors as Errors
    from .api.curves.function import curves as curves
    from .api.curves.result import Curves as Curves
    from .api.curves.threshold import Threshold as Threshold
    from .api.estimate.function import estimate as estimate
    from .api.estimate.result import Estimation as Estimation
    from .api.evaluate import evaluate as evaluate
    from .api.examples import Examples as Examples
    from .api.examples import examples as examples
    from .api.explanation import Explanation as Explanation
    from .api.finding import Finding as Finding
    from .api.load import load as load
    from .api.matched.boxes import boxes as boxes
    from .api.matched.entities import entities as entities
    from .api.matched.masks import masks as masks
    from .api.matrix import ConfusionMatrix as ConfusionMatrix
    from .api.matrix import confusion_matrix as confusion_matrix
    from .api.multilabel import Multilabel as Multilabel
    from .api.multilabel import multilabel as multilabel
    from .api.plan import Plan as Plan
    from .api.plan import plan as plan
    from .api.report import Report as Report
    from .api.scorer import scorer as scorer
    from .api.slices.function import slices as slices
    from .api.slices.result import Slice as Slice
    from .api.slices.result import Slices as Slices
    from .api.timeline import Timeline as Timeline
    from .api.timeline import timeline as timeline

__version__ = _VERSION

# Each name is imported on first use, so that a command loads only what it runs.
_HOMES = {
    "Agreement": "agreement.result",
    "Check": "check",
    "Comparison": "compare.result",
    "ConfusionMatrix": "matrix",
    "Curves": "curves.result",
    "Errors": "confusions",
    "Estimation": "estimate.result",
    "Examples": "examples",
    "Explanation": "explanation",
    "Finding": "finding",
    "Multilabel": "multilabel",
    "Plan": "plan",
    "RatedItems": "agreement.result",
    "Report": "report",
    "Slice": "slices.result",
    "Slices": "slices.result",
    "Threshold": "curves.threshold",
    "Timeline": "timeline",
    "agreement": "agreement.function",
    "boxes": "matched.boxes",
    "check": "check",
    "compare": "compare.function",
    "confusion_matrix": "matrix",
    "curves": "curves.function",
    "entities": "matched.entities",
    "estimate": "estimate.function",
    "evaluate": "evaluate",
    "examples": "examples",
    "load": "load",
    "masks": "matched.masks",
    "multilabel": "multilabel",
    "plan": "plan",
    "scorer": "scorer",
    "slices": "slices.function",
    "timeline": "timeline",
}

if not _TYPE_CHECKING:
    __all__ = ["InputError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'fourfold' has no attribute {name!r}")
        globals()[name] = getattr(_import_module(f".api.{_HOMES[name]}", __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return ["InputError", *_HOMES, "__version__"]
