"""The figures that only a report on entities, boxes or masks has."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING, TypeVar

from ...analysis.matched.error_kinds import ErrorCounts, SizeRecall
from ...analysis.matched.overlap import ClassOverlap, ImageOverlap
from ...core.labels import Label
from ..sections.base import Section
from ..sections.boxes import BoxesSection
from ..sections.entities import EntityExamplesSection
from ..sections.error_kinds import ErrorKindsSection
from ..sections.masks import MasksSection

if TYPE_CHECKING:
    from ...matching.entities.examples import EntityExample

UNSUPPORTED = "unsupported_thresholds"
"""The key of `Meta.totals` that counts the thresholds that were not shown to meet `require=`."""

Kind = TypeVar("Kind", bound=Section)


class MatchedFigures:
    """A part of `Report`."""

    def _needed(self, kind: type[Kind]) -> Kind:
        raise NotImplementedError

    @property
    def error_kinds(self) -> dict[str, ErrorCounts]:
        """For entities or boxes: the false negatives ("fn") and false positives ("fp") of each kind of error."""
        kinds = self._needed(ErrorKindsSection).kinds
        return {kind: own.copy() for kind, own in kinds.items()}

    @property
    def error_examples(self) -> list[EntityExample]:
        """For entities: the errors that `examples=` asked for."""
        return deepcopy(list(self._needed(EntityExamplesSection).examples))

    @property
    def recall_by_size(self) -> dict[str, SizeRecall]:
        """For boxes: the "support" and "recall" of small, medium and large objects."""
        return {size: own.copy() for size, own in self._needed(BoxesSection).sizes.items()}

    @property
    def threshold(self) -> float | None:
        """For boxes: the least score at which a detection counted, or None where they had no scores."""
        return self._needed(BoxesSection).meta.settings["threshold"]

    @property
    def threshold_supported(self) -> bool:
        """For boxes: False where the data cannot show that any threshold meets `require=`."""
        return UNSUPPORTED not in self._needed(BoxesSection).meta.totals

    @property
    def overlap(self) -> dict[Label, ClassOverlap]:
        """For masks: each class's pooled "iou" and "dice", and "image_iou" and "image_dice" over images."""
        return {label: own.copy() for label, own in self._needed(MasksSection).overlap.classes.items()}

    @property
    def worst_images(self) -> list[ImageOverlap]:
        """For masks: every image that has or predicts a class of interest, from the lowest IoU up."""
        return [image.copy() for image in self._needed(MasksSection).overlap.images]
