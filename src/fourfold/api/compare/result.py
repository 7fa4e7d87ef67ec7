"""The result of comparing models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypedDict

from ...analysis.compare.comparison import Difference, MetricComparison
from ...analysis.compare.models import Models
from ...analysis.compare.row_changes import RecallChange
from ...core.errors import InputError, one_of
from ...core.keys import GroupName, by_value
from ...core.labels import Label
from ...core.meta import Meta
from ...render import records
from ...render.document import Document
from ...render.locale import Locale
from ...render.sections.comparison import comparison_document, verdict
from ...storage.header import header
from ...storage.json_text import plain
from ..matrix import ConfusionMatrix
from ..result import Result, language
from ..sections.slices import SlicesSection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...analysis.gate.evidence import Evidence
    from ...analysis.slices.summary import SliceSummary
    from ...read.second_pass.changes import ChangedRows
    from ..slices.result import Slices


class ClassChange(TypedDict):
    """A class's recall under the `first` and `second` model, with its p-value adjusted over all classes (Holm)."""

    label: Label
    first: float
    second: float
    fixed: int
    broken: int
    p_value: float


class ShownRow(TypedDict):
    """A row's true class, the answers of the `first` and `second` model, and the `values` of the `show=` columns."""

    truth: Label
    first: Label | None
    second: Label | None
    values: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """The result of `compare`. Differences are the second model less the first, in the first metric.

    `parts` has the comparison on each metric. `samples` and `worse` come from `show=` and `features=`.
    `in_order` is false where the models were merely sorted by name, so that neither is known to be the baseline.
    """

    parts: tuple[MetricComparison, ...]
    samples: ChangedRows | None = None
    worse: SliceSummary | None = None
    in_order: bool = True

    @classmethod
    def of(cls, models: Models, metrics: Sequence[str], level: float, method: str, lang: str) -> Comparison:
        parts = [MetricComparison.of(models, name, level, method) for name in metrics]
        return cls(tuple({part.name: part for part in parts}.values()), lang=language(lang))

    @property
    def _main(self) -> MetricComparison:
        return self.parts[0]

    @property
    def _pair(self) -> tuple[int, int]:
        if len(shown := self._main.shown) > 2:
            raise InputError(
                f"There are {len(shown)} models. See .ranking, or pick two with .pair(first, second)."
            )
        return shown[0], shown[1]

    def _names(self, places: Any) -> list[str]:
        return [self._main.models.names[at] for at in places]

    @property
    def meta(self) -> Meta:
        return self._main.models.meta

    @property
    def models(self) -> list[str]:
        """The models' names, in the order given."""
        return self._names(self._main.shown)

    @property
    def paired(self) -> bool:
        """Whether the models are compared row by row, or sentence by sentence or image by image."""
        return self._main.models.pairing is not None

    @property
    def values(self) -> dict[str, float]:
        """Each model's value of the metric."""
        return {x: self._main.estimate(at).value for x, at in zip(self.models, self._main.shown, strict=True)}

    @property
    def ranking(self) -> list[str]:
        """The models, best first."""
        return self._names(self._main.order)

    @property
    def winner(self) -> str | None:
        """The model that is clearly better than every other, if one is."""
        return None if (at := self._main.winner) is None else self._main.models.names[at]

    @property
    def verdict(self) -> str:
        """The outcome in a sentence, with the winner first."""
        return verdict(self._main, self.locale())

    @property
    def _difference(self) -> Difference:
        return self._main.difference(*self._pair)

    @property
    def difference(self) -> float:
        """The second model's value less the first's."""
        return self._difference.change.value

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval of the difference."""
        return self._difference.change[1:]

    @property
    def p_value(self) -> float:
        """The two-sided p-value of no difference."""
        return self._difference.p_value

    @property
    def fixed(self) -> int | None:
        """Rows that the first model got wrong and the second right; on recall, only the positives among them."""
        return None if (rows := self._main.row_changes(*self._pair)) is None else rows.fixed

    @property
    def broken(self) -> int | None:
        """Rows that the first model got right and the second wrong, counted in the same way."""
        return None if (rows := self._main.row_changes(*self._pair)) is None else rows.broken

    @property
    def fixed_rows(self) -> list[ShownRow]:
        """The first of the fixed rows, with the columns of `show=`."""
        return self._rows(*self._pair, fixed=True)

    @property
    def broken_rows(self) -> list[ShownRow]:
        """The first of the broken rows, with the columns of `show=`."""
        return self._rows(*self._pair, fixed=False)

    def _rows(self, first: int, second: int, fixed: bool) -> list[ShownRow]:
        if self.samples is None or (first, second) not in self.samples.fixed:
            raise InputError("No rows were kept for these two models. Compare them with show=.")
        return [
            ShownRow(
                truth=labels[0],
                first=labels[1 + first],
                second=labels[1 + second],
                values=dict(zip(self.samples.columns, values, strict=True)),
            )
            for labels, values in self.samples.fixed[(first, second) if fixed else (second, first)]
        ]

    @property
    def classes(self) -> list[ClassChange]:
        """The classes whose recall clearly changed, with those that got worse first."""
        return [self._class_record(x) for x in self._main.recall_changes(*self._pair) if x.clear]

    @property
    def all_classes(self) -> list[ClassChange]:
        """Those, and then every other class."""
        return list(map(self._class_record, self._main.recall_changes(*self._pair)))

    def _class_record(self, x: RecallChange) -> ClassChange:
        label = self.meta.labels[x.truth]
        return ClassChange(
            label=label, first=x.first, second=x.second, fixed=x.fixed, broken=x.broken, p_value=x.p_value
        )

    @property
    def metrics(self) -> dict[str, Comparison]:
        """The comparison on each metric, by its usual name."""
        first = replace(self, parts=self.parts[:1])
        return {x.name: Comparison((x,), in_order=self.in_order, lang=self.lang) for x in self.parts} | {
            self._main.name: first
        }

    @property
    def groups(self) -> dict[Any, Comparison]:
        """Each group's own comparison, by its value (a tuple, for several `by=` columns)."""
        return by_value({name: self._group(name) for name in self._main.groups})

    def _group(self, name: GroupName) -> Comparison:
        return Comparison(
            tuple(part.groups[name] for part in self.parts), in_order=self.in_order, lang=self.lang
        )

    @property
    def slices(self) -> Slices:
        """The slices of the features on which the second model is worse than the first."""
        from ..slices.result import Slices

        if self.worse is None:
            raise InputError("This comparison has no slices. Make it with features=.")
        return Slices(self.worse, ConfusionMatrix(self._main.models.counts, lang=self.lang), lang=self.lang)

    def pair(self, first: str, second: str) -> Comparison:
        """Two of the models, by name. The p-value stays adjusted for all the pairs."""
        for name in (first, second):
            one_of("model", name, self.models)
        if first == second:
            raise InputError("Name two different models.")
        names = self._main.models.names
        places = names.index(first), names.index(second)
        parts = tuple(part.narrowed(places) for part in self.parts)
        return replace(self, parts=parts, in_order=True, worse=self.worse if places == (0, 1) else None)

    def evidence(self, level: float, method: str) -> Evidence:
        """For `check` and `plan`: the second model, with the first as its baseline."""
        if not self.in_order:
            raise InputError(
                "This source does not say which model is the baseline. Pass models=[old, new] to compare."
            )
        evidence = self._main.models.against(self._pair, level, method)
        evidence.default_metrics = [part.name for part in self.parts]
        return evidence

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Draw each model's value with its interval, and return the Axes."""
        from ...render.plots.decisions import comparison_plot

        return comparison_plot(self._main, self.locale(lang), ax, **style)

    def _pair_record(self, first: int, second: int) -> dict[str, Any]:
        main, names = self._main, self._main.models.names
        (change, p_value, test, _), rows = main.difference(first, second), main.row_changes(first, second)
        classes = main.recall_changes(first, second)
        record: dict[str, Any] = {
            "first": names[first],
            "second": names[second],
            "difference": change.value,
            "interval": change[1:],
            "p_value": p_value,
            "test": test,
            "fixed": rows and rows.fixed,
            "broken": rows and rows.broken,
            "classes": [self._class_record(x) for x in classes if x.clear],
        }
        if len(main.shown) == 2:
            record["all_classes"] = list(map(self._class_record, classes))
        if self.samples and (first, second) in self.samples.fixed:
            record["fixed_rows"], record["broken_rows"] = (
                self._rows(first, second, x) for x in (True, False)
            )
        return plain(record)

    def _record(self, locale: Locale) -> dict[str, Any]:
        main, counts = self._main, self._main.models.counts
        pairs = [self._pair_record(*pair) for pair in main.pairs]
        estimates = zip(self.models, map(main.estimate, main.shown), strict=True)
        return {
            "metric": main.name,
            "level": main.level,
            "paired": self.paired,
            "n": counts.n,
            "left_out": dict(counts.left_out),
            "verdict": verdict(main, locale),
            "winner": self.winner,
            "ranking": self.ranking,
            "models": [{"name": name, **records.estimate_record(x)} for name, x in estimates],
            **(pairs[0] if len(pairs) == 1 else {"pairs": pairs}),
        }

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        locale = self.locale(lang)
        record = header("comparison") | self._record(locale)
        if len(self.parts) > 1:
            record["metrics"] = {name: own._record(locale) for name, own in self.metrics.items()}
        if self._main.groups:
            record["by"] = list(self._main.models.group_columns)
            record["groups"] = [
                {"group": list(x), **self._group(x).to_dict(locale.lang)} for x in self._main.groups
            ]
        return record | (SlicesSection(self.worse).figures(locale) if self.worse else {})

    def document(self, locale: Locale) -> Document:
        slices = SlicesSection(self.worse).blocks(locale, brief=False) if self.worse else []
        return comparison_document(self.parts, self.samples, slices, locale, brief=True)

    def page(self, locale: Locale) -> Document:
        slices = SlicesSection(self.worse).page_blocks(locale) if self.worse else []
        return comparison_document(self.parts, self.samples, slices, locale, brief=False)
