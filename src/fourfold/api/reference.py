"""The metric catalogue as a result that prints and saves, for `fourfold metrics`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..core.meta import Meta
from ..metrics.catalogue import CATALOGUE, find
from ..render.document import Document
from ..render.locale import Locale
from ..render.sections.reference import entry_document, reference_document
from ..storage.json_text import plain
from .result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Reference(Result):
    """Every metric, or the one called `name`."""

    name: str | None = None

    @property
    def meta(self) -> Meta:
        return Meta()

    def document(self, locale: Locale) -> Document:
        return reference_document(locale) if self.name is None else entry_document(find(self.name), locale)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        locale = self.locale(lang)
        fields = ("name", "formula", "overall", "aliases", "range", "better", "source")
        entries = CATALOGUE.values() if self.name is None else [find(self.name).metric]
        return {
            "metrics": [
                plain({field: getattr(entry, field) for field in fields}) | {"title": locale.entry(entry)}
                for entry in entries
            ]
        }
