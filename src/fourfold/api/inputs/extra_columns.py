"""The columns that are read in a second pass, once the rows are counted: those of `show=` and `features=`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from .options import Shared, further_columns

if TYPE_CHECKING:
    from .features import Features


class ExtraColumns(NamedTuple):
    """`shown` has the columns of `show=`, by the names to show for them."""

    shown: Mapping[str, Any]
    features: Features | None = None

    @classmethod
    def of(cls, show: Any, features: Any, truth: Any, options: Shared) -> ExtraColumns:
        shown = further_columns("show", show, options.get("data"))
        if features is None:
            return cls(shown)
        from .features import Features

        return cls(shown, Features.of(features, truth, options.get("data")))

    @property
    def shown_roles(self) -> dict[str, Any]:
        return {f"show {name}": column for name, column in self.shown.items()}

    @property
    def roles(self) -> dict[str, Any]:
        """All the columns, as `prepare` takes them."""
        return self.shown_roles | (self.features.roles if self.features else {})
