"""A report's measures in the style of a diagnostic accuracy study."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from ...core.counts import Counts
from ...metrics.compute import positive_index
from ...render.document import Block
from ...render.locale import Locale
from .base import Section, Settings

if TYPE_CHECKING:
    from ...analysis.intervals.estimator import Estimate
    from ...analysis.matrix.diagnostic import Measure
    from ...read.second_pass.examples import Samples

_SPELLINGS = {"recall": "sensitivity", "precision": "ppv"}


@dataclass(frozen=True)
class DiagnosticSection(Section):
    """Only a report that is shown with `style="diagnostic"` has it. `digits` are a percentage's decimal places."""

    counts: Counts
    settings: Settings
    digits: int

    def for_positive(self, counts: Counts, settings: Settings) -> Self:
        return replace(self, counts=counts)

    @cached_property
    def _measures(self) -> list[Measure]:
        from ...analysis.matrix.diagnostic import diagnostic_measures

        return diagnostic_measures(self.counts, self.settings.level, self.settings.method)

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        return {_SPELLINGS.get(x.metric, x.metric): x.interval.estimate for x in self._measures}

    def lead(self, locale: Locale) -> Iterable[Block]:
        from ...render.sections.diagnostic import diagnostic_blocks

        return diagnostic_blocks(self._measures, self.settings.level, self.digits, locale)


def is_diagnostic(sections: Iterable[Section]) -> bool:
    return any(isinstance(section, DiagnosticSection) for section in sections)


def positive_first(counts: Counts, samples: Samples | None) -> tuple[Counts, Samples | None]:
    """With two classes in the order of a diagnostic study's table. There must be a positive class."""
    if positive_index(counts, 'style="diagnostic"') == 0 or counts.k != 2:
        return counts, samples
    table = counts.table.with_meta(listed=counts.labels[::-1], ordered=True, positive=counts.labels[1])
    flip = (1, 0, 2)  # the column of missing predictions stays last
    if samples:
        samples = samples._replace(rows={(flip[t], flip[p]): x for (t, p), x in samples.rows.items()})
    return Counts.of(table.with_classes(), counts.scores), samples
