"""How good a classifier is, how sure that is, where it fails and whether to ship it.

>>> import fourfold as ff
>>> report = ff.evaluate([0, 0, 1, 1], [0, 1, 1, 1])
>>> report.accuracy, report.tp
(0.75, 2)

Then `print(report)`, `report.explain()`, `report.plot()` or `report.save("report.html")`.
"""

from .api.matrix import ConfusionMatrix, confusion_matrix
from .errors import InputError

__version__ = "0.1.0"
__all__ = ["ConfusionMatrix", "InputError", "confusion_matrix"]
