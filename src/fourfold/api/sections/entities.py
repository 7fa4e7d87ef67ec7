"""A report's account of how tags were read, and its examples of wrong entities."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...analysis.matched.error_kinds import true_and_predicted
from ...core.counts import Counts
from ...metrics.catalogue import find
from ...metrics.cells import Margins
from ...metrics.compute import per_class
from ...render.document import Block
from ...render.locale import Locale
from ...render.sections.matched import entity_lead, example_blocks, transition_blocks
from ...storage.json_text import plain
from .base import Section, Settings

if TYPE_CHECKING:
    from ...matching.entities.examples import EntityExample


@dataclass(frozen=True)
class TaggingSection(Section):
    """`other` has precision, recall and F1 under the other reading of the tags, where that finds other entities."""

    totals: Mapping[str, float]
    strict: bool
    other: Mapping[str, float] | None

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        totals = counts.meta.totals
        if counts.meta.unit != "entity" or "sentences" not in totals:
            return None
        right, true, predicted = (totals[f"other_{name}"] for name in ("right", "true", "predicted"))
        own = [counts.mass.rows[counts.truth == counts.pred].sum(), *true_and_predicted(counts)]
        other = None
        if own != [right, true, predicted] and totals.get("invalid_truth", 0) + totals.get("invalid_pred", 0):
            margins = Margins(right, true - right, predicted - right, 0)
            other = {name: float(per_class(find(name), margins)) for name in ("precision", "recall", "f1")}
        return cls(totals, bool(counts.meta.settings["strict"]), other)

    def figures(self, locale: Locale) -> dict[str, Any]:
        invalid = {side: self.totals.get(f"invalid_{side}", 0) for side in ("truth", "pred")}
        other = {"lenient" if self.strict else "strict": plain(self.other)} if self.other else {}
        return {"invalid_transitions": invalid, **other}

    def lead(self, locale: Locale) -> Iterator[Block]:
        return entity_lead(self.totals, self.strict, locale)

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        return transition_blocks(self.totals, self.strict, self.other, locale)


@dataclass(frozen=True)
class EntityExamplesSection(Section):
    """The errors that `entities(examples=)` asked for."""

    examples: Sequence[EntityExample]
    quotes_data = True
    if_absent = "Only a report that entities(examples=...) made has this."

    @classmethod
    def restore(cls, record: Mapping[str, Any]) -> Self | None:
        if "error_examples" not in record:
            return None
        examples: Any = [
            {key: str(x[key]) for key in ("kind", "true_text", "pred_text")}
            | {"sentence": int(x["sentence"])}
            | {side: list(map(tuple, x[side])) for side in ("truth", "pred")}
            for x in record["error_examples"]
        ]
        return cls(examples)

    def figures(self, locale: Locale) -> dict[str, Any]:
        return {"error_examples": plain(self.examples)}

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        return example_blocks(self.examples, locale)
