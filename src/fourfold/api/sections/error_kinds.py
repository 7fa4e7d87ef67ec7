"""A report's errors by kind, where its rows are matched entities or boxes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ...analysis.matched.error_kinds import ErrorCounts, error_kinds
from ...core.counts import Counts
from ...matching.keys import OUTCOME
from ...render.document import Block
from ...render.locale import Locale
from ...render.sections.matched import kind_blocks
from .base import Section, Settings


@dataclass(frozen=True)
class ErrorKindsSection(Section):
    unit: str
    kinds: Mapping[str, ErrorCounts]
    if_absent = "Only a report that entities() or boxes() made has this."

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        return cls(counts.meta.unit, error_kinds(counts)) if OUTCOME in counts.table.columns else None

    def figures(self, locale: Locale) -> dict[str, Any]:
        return {"error_kinds": {kind: dict(own) for kind, own in self.kinds.items()}}

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        return kind_blocks(self.unit, self.kinds, locale)
