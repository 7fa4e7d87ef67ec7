"""The catalogue, for reading."""

from __future__ import annotations

from typing import Any

from ..metrics.catalogue import CATALOGUE, find
from ..metrics.score_names import find_scored
from ..render.compose.reference import entry_document, reference_document
from ..render.document import Document
from ..render.records import plain
from ..render.voice import Voice
from .shown import Shown


class Reference(Shown):
    """Every metric, or the one called `_name`."""

    _name: str | None = None

    def _document(self, voice: Voice) -> Document:
        return (
            reference_document(voice)
            if self._name is None
            else entry_document(find_scored(self._name) or find(self._name), voice)
        )

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        voice = self._voice(lang)
        fields = ("name", "formula", "overall", "aliases", "range", "better", "source")
        entries = CATALOGUE.values() if self._name is None else [find(self._name).metric]
        return {
            "metrics": [
                plain({field: getattr(entry, field) for field in fields}) | {"title": voice.entry(entry)}
                for entry in entries
            ]
        }
