"""A report's estimate for all the rows, where the labelled ones are clearly not a random sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ...analysis.intervals.estimator import Estimate
from ...core.counts import Counts
from ...core.keys import GroupName
from ...core.meta import Note
from ...metrics.catalogue import find
from ...render.document import Block, Text
from ...render.locale import Locale
from ...render.records import estimate_records
from .base import Section, Settings

if TYPE_CHECKING:
    from ...analysis.estimate.estimator import PartialEstimator
    from ...analysis.estimate.summary import Corrected

_WITH_POSITIVE, _WITHOUT_POSITIVE = (
    ("recall", "precision", "f1", "accuracy", "prevalence"),
    ("accuracy", "macro_f1"),
)


@dataclass(frozen=True)
class EstimateSection(Section):
    """The report opens with the first of the `corrected` metrics."""

    # These judge the model by its error rates, which uneven labelling distorts.
    overrules = frozenset(
        (
            "flipped_labels",
            "chance_level",
            "chance_scores",
            "no_better_than_majority",
            "not_clearly_better",
            "poor_threshold",
            "weak_minority",
            "weak_class",
            "group_gap",
        )
    )

    estimator: PartialEstimator
    corrected: Mapping[str, Corrected]

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        if "no_truth" not in counts.left_out and "no_partner" not in counts.left_out:
            return None
        from ...analysis.estimate.estimator import for_uneven_labels
        from ...analysis.estimate.summary import corrected

        if (estimator := for_uneven_labels(counts, settings.level, settings.method)) is None:
            return None
        asked = [x for x in map(find, settings.metrics) if x.metric.estimate and not x.metric.needs_scores]
        usual = _WITHOUT_POSITIVE if estimator.counts.positive_index is None else _WITH_POSITIVE
        return cls(estimator, corrected(estimator, asked, usual))

    @property
    def _first(self) -> Corrected:
        return next(iter(self.corrected.values()))

    @cached_property
    def _groups(self) -> Mapping[GroupName, Mapping[str, Estimate]]:
        from ...analysis.estimate.summary import group_estimates

        return group_estimates(self.estimator, self.corrected)

    @property
    def findings(self) -> Sequence[Note]:
        query, naive, (value, low, high), _ = self._first
        facts = {"metric": query.name, "value": naive.value, "estimate": value, "low": low, "high": high}
        return [Note("labelled_unevenly", facts | {"rows": self.estimator.rows})]

    def figures(self, locale: Locale) -> dict[str, Any]:
        metrics = estimate_records({name: x.estimate for name, x in self.corrected.items()})
        return {
            "estimate": {
                "rows": self.estimator.rows,
                "labelled": self.estimator.counts.rows,
                "metrics": metrics,
            }
        }

    def lead(self, locale: Locale) -> Iterator[Block]:
        from ...render.sections.estimate import corrected_blocks, group_blocks, lead

        estimator = self.estimator
        yield Text(locale.join(lead(self._first, estimator.level, locale)), "lead")
        yield Text(locale("estimate.differ", labelled=estimator.counts.rows, rows=estimator.rows))
        yield from corrected_blocks(self.corrected, estimator, locale)
        # A heading would also stand over the labelled rows' figures, which follow.
        yield from group_blocks(self._groups, self.corrected, estimator, locale, title=Text)
        yield Text(locale("estimate.below"), "lead")
