"""`multilabel` and its result, for rows that can each have several labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, Any, Self, Unpack

from ..analysis.estimate.weighting import weighted_patterns
from ..analysis.explain.score_workings import ScoreWorking, label_set_workings
from ..analysis.intervals.multilabel import MultilabelEstimator, find_multilabel, label_counts
from ..analysis.matrix.groups import GroupSummary
from ..analysis.multilabel import MultilabelSummary, multilabel_by_group, summarise_multilabel
from ..core.keys import by_value
from ..core.labels import Label
from ..core.meta import Meta
from ..core.patterns import Patterns
from ..core.summing import partial_sums, total
from ..matching.multilabel.outcomes import count_patterns
from ..matching.multilabel.sides import open_sides
from ..read.key_reader import KeyReader
from ..render import records
from ..render.document import Document
from ..render.locale import Locale
from ..render.sections.groups import MOST_LINES, with_groups
from ..render.sections.multilabel import multilabel_document, multilabel_explanation
from ..render.sections.report import MOST_ON_PAGE
from ..stats.levels import check_level
from ..storage.header import header
from ..storage.patterns import patterns_record
from .explanation import Explanation
from .figure_tables import FigureTables
from .finding import Finding, worded
from .inputs.options import Shared, class_options, file_options, group_columns, prepare
from .matrix import ConfusionMatrix
from .result import language

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..analysis.gate.evidence import Evidence


@dataclass(frozen=True, eq=False, repr=False)
class Multilabel(FigureTables):
    """The result of `multilabel`. `result[label]` is that label's own two-class matrix. Results add up.

    Example:
        >>> import fourfold as ff
        >>> result = ff.multilabel([{"a", "b"}, {"a"}], [{"a"}, {"a"}])
        >>> result["b"].fn, result.metric("recall", average="micro")
        (1, 0.6666666666666666)
    """

    parts: tuple[Patterns, ...]
    level: float = 0.95

    @cached_property
    def _matched(self) -> Patterns:
        return total(self.parts).matched()

    @cached_property
    def _weighted(self) -> Patterns:
        return weighted_patterns(self._matched)

    @cached_property
    def counted(self) -> Patterns:
        """The patterns of the rows that count, in no set order."""
        return self._weighted.counted().ungrouped()

    @cached_property
    def patterns(self) -> Patterns:
        """`counted` with equal patterns merged and sorted, so that intervals do not depend on the order of the rows."""
        return self.counted.distinct()

    @property
    def meta(self) -> Meta:
        return self.counted.meta

    @cached_property
    def _estimator(self) -> MultilabelEstimator:
        return MultilabelEstimator(self.counted)

    @cached_property
    def _summary(self) -> MultilabelSummary:
        return summarise_multilabel(self.patterns, self.level)

    @property
    def _workings(self) -> list[ScoreWorking]:
        return label_set_workings(self._summary.metrics, self.n, len(self.labels))

    @property
    def groups(self) -> dict[Any, Multilabel]:
        """Each group's own result, by its value (a tuple, for several `by=` columns)."""
        return by_value(
            {name: replace(self, parts=(part,)) for name, part in self._weighted.groups().items()}
        )

    @cached_property
    def _by_group(self) -> GroupSummary | None:
        return multilabel_by_group(self._weighted, self.level)

    @property
    def left_out(self) -> dict[str, int]:
        """Rows that do not count, by reason."""
        return dict(self.meta.left_out)

    @property
    def labels(self) -> list[Label]:
        """The labels, in order."""
        return list(self.counted.labels)

    @property
    def n(self) -> int | float:
        """The number of rows, or their total weight."""
        return self.counted.mass.amount.sum().item()

    @property
    def matrices(self) -> dict[Label, ConfusionMatrix]:
        """Each label's own two-class matrix."""
        return {label: self._matrix(at) for at, label in enumerate(self.labels)}

    def __getitem__(self, label: Any) -> ConfusionMatrix:
        return self._matrix(self._estimator.locate(label))

    def _matrix(self, index: int) -> ConfusionMatrix:
        counts = label_counts(self.patterns, index).with_meta(unrepresented=self.meta.unrepresented)
        return ConfusionMatrix(counts, lang=self.lang)

    __iter__ = None

    @property
    def exact_match(self) -> float:
        """The share of rows with every label right."""
        return self.metric("exact_match")

    @property
    def hamming_loss(self) -> float:
        """The share of all (row, label) decisions that are wrong."""
        return self.metric("hamming_loss")

    @property
    def findings(self) -> list[Finding]:
        """What deserves a look, most serious first."""
        return worded(self._summary.findings, self.locale())

    def metric(self, name: str, label: Any = None, *, average: str | None = None) -> float:
        """exact_match, hamming_loss, or any metric for a label or as a micro, macro, weighted or samples average."""
        return self._estimator.value(find_multilabel(name, label, average))

    def interval(
        self,
        name: str,
        label: Any = None,
        *,
        level: float | None = None,
        method: str = "auto",
        average: str | None = None,
    ) -> tuple[float, float]:
        """The (low, high) limits of any figure that `metric` gives."""
        estimator = MultilabelEstimator(self.patterns, self.level if level is None else level, method)
        return estimator.strict(find_multilabel(name, label, average))

    def evidence(self, level: float, method: str) -> Evidence:
        """The measurements that `check`, `plan` and `compare` ask for."""
        from ..analysis.gate.measurements import MultilabelEvidence

        return MultilabelEvidence(self._weighted, level, method)

    def explain(self, label: Any = None, *, lang: str | None = None) -> Explanation:
        """The figures over whole rows, worked out; or one label's four cells and metrics."""
        if label is not None:
            return self[label].explain(lang=lang or self.lang)
        return Explanation(
            partial(multilabel_explanation, self.patterns, self._workings), self.meta, lang=lang or self.lang
        )

    def plot(self, *, lang: str | None = None, **style: Any) -> Figure:
        """A small heatmap for each label, or for the weakest of many. Returns the Figure."""
        from ..render.plots.grid import label_grid

        return label_grid(self._summary, self.locale(lang), **style)

    def figures(self, locale: Locale) -> dict[str, Any]:
        summary = self._summary
        whole = self.patterns.mass.amount.dtype
        cells = {
            name.lower(): part.astype(whole).tolist()
            for name, part in zip(("TP", "FN", "FP", "TN"), summary.margins, strict=False)
        }
        support = summary.support.astype(whole).tolist()
        classes = records.class_records(self.labels, support, summary.labels, locale)
        return {
            "metrics": records.estimate_records(summary.metrics),
            "classes": [
                row | {name: values[at] for name, values in cells.items()} for at, row in enumerate(classes)
            ],
            "findings": records.finding_records(summary.findings, locale),
        } | (records.groups_record(self._by_group) if self._by_group else {})

    def _cell_lines(self, locale: Locale) -> list[tuple[Any, Any, Any]]:
        lines = []
        for label, *sizes in zip(
            self.labels, *(part.tolist() for part in self._summary.margins[:4]), strict=True
        ):
            answers = locale.name(label), locale("word.without", name=locale.name(label))
            lines += [(*cell, size) for cell, size in zip(product(answers, answers), sizes, strict=True)]
        return lines

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The saved form, from which `load` rebuilds the result."""
        locale = self.locale(lang)
        settings = {"level": self.level, "lang": locale.lang}
        return (
            header("multilabel") | patterns_record(self._matched.distinct()) | settings | self.figures(locale)
        )

    def document(self, locale: Locale) -> Document:
        return with_groups(multilabel_document(self._summary, locale), self._by_group, locale, MOST_LINES)

    def paper(self, locale: Locale) -> Document:
        return with_groups(multilabel_document(self._summary, locale, MOST_ON_PAGE), self._by_group, locale)

    def page(self, locale: Locale) -> Document:
        from ..analysis.explain.lesson import RATES
        from ..analysis.explain.workings import rate_table
        from ..render.html.multilabel import multilabel_page

        rates = rate_table(self._summary.margins, RATES)
        return with_groups(
            multilabel_page(self._summary, rates, self._workings, locale), self._by_group, locale
        )

    def __add__(self, other: object) -> Self:
        if not isinstance(other, Multilabel):
            return NotImplemented
        return replace(self, parts=partial_sums([*self.parts, *other.parts]))


def multilabel(
    truth: Any = None,
    pred: Any = None,
    *,
    score: Any = None,
    threshold: Any = None,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    level: float = 0.95,
    lang: str = "en",
    **options: Unpack[Shared],
) -> Multilabel:
    """Evaluate rows that can each have several labels, or none.

    Args:
        truth, pred: Each is an array, frame or sparse matrix of 0 and 1 with a column for each label, or a set of
            labels for each row. With `data`, a list of columns or one column of sets; with two files or frames
            as `data`, the first is the truth and their columns are the labels.
        score: A score for each label, in place of `pred`.
        threshold: One number, or one for each label. The default is 0.5.
        by, bins, level: As for `evaluate`.
        lang, **options: As for `confusion_matrix`.

    Returns:
        Each label's matrix, with averages over labels and over rows.

    Example:
        >>> multilabel([{"a", "b"}, set()], [{"a"}, set()]).exact_match
        0.5
    """
    groups = group_columns(by, bins, options)
    taken = [*(options.get(name) for name in ("count", "weight", "cluster")), *groups.values()]
    sides = open_sides(
        truth,
        pred,
        score,
        threshold,
        class_options(options),
        data=options.get("data"),
        id=options.get("id"),
        taken=taken,
        **file_options(options),
    )
    roles = {**sides.truth.roles, **sides.other.roles, **{str(key): x for key, x in groups.items()}}
    bound, chosen = prepare(roles, {**options, "data": sides.table, "id": sides.id})
    patterns = count_patterns(
        KeyReader(bound, list(groups), chosen, bins), sides.truth, sides.other, threshold
    )
    return Multilabel((patterns,), check_level(level), lang=language(lang))
