"""A report's measures in the style of a diagnostic accuracy study."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from ...core.counts import Counts
from ...render.document import Block
from ...render.locale import Locale
from .base import Section, Settings

if TYPE_CHECKING:
    from ...analysis.estimator import Estimate
    from ...analysis.matrix.diagnostic import Measure

_SPELLINGS = {"recall": "sensitivity", "precision": "ppv"}


@dataclass(frozen=True)
class DiagnosticSection(Section):
    """A report attaches it while it is shown in that style. `digits` are those of a percentage."""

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
