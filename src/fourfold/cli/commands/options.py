"""Options that several commands declare."""

from dataclasses import dataclass
from typing import Annotated, Any

from ..arguments import Many, Option, Text, numbers, several

OWN, PICTURES = "This command", "Pictures"
"""Headings in a command's help."""

Score = Annotated[Many, Option(OWN, "The positive class's score, or a column for each class.", "COL")]
Threshold = Annotated[float | None, Option(OWN, "Positive is score >= this. 0.5 for probabilities.", "X")]
Level = Annotated[float | None, Option(OWN, "The confidence level (0.95).", "P")]
Method = Annotated[
    Text, Option(OWN, "exact, for Clopper-Pearson intervals and the exact McNemar test.", "NAME")
]
Prevalence = Annotated[Text, Option(OWN, "The share of positives in production, or CLASS=SHARE pairs.", "P")]
Require = Annotated[
    Many, Option(OWN, 'Such as "recall >= 0.95" or "recall[spam] >= 0.9". Repeatable.', "RULE")
]
Point = Annotated[bool, Option(OWN, "Judge the value on this data, not its confidence bound.")]
Model = Annotated[Text, Option(OWN, "In a long table, the column of models; --id names the item.", "COL")]
Metrics = Annotated[
    Many,
    Option(
        OWN,
        "A metric or a formula, such as mcc or TP/(TP+2*FN). Repeatable.",
        "NAME",
        ("--metric", "--metrics"),
    ),
]
View = Annotated[
    Text,
    Option(
        PICTURES, "matrix, confused, errors, groups, slices, roc, pr, det, gain, lift or reliability.", "NAME"
    ),
]


@dataclass(frozen=True)
class Groups:
    by: Annotated[Many, Option(OWN, "Split the results by these columns.", "COL")] = None
    bins: Annotated[
        Text, Option(OWN, "For a numeric --by: how many bins (0 for none), or their edges.", "N|A,B")
    ] = None

    def options(self) -> dict[str, Any]:
        """As Python takes them."""
        text = self.bins
        bins = None if text is None else int(text) if text.isdecimal() else numbers(text.rstrip(","), "bins")
        return {"by": several(self.by), "bins": [bins] if isinstance(bins, float) else bins}


@dataclass(frozen=True)
class Heatmap:
    normalize: Annotated[
        Text, Option(PICTURES, "Shares are of truth (default), pred, all or none.", "OF")
    ] = None
    swap_axes: Annotated[bool, Option(PICTURES, "Draw predictions in rows.")] = False

    def style(self, view: Text) -> dict[str, Any]:
        """As `plot` takes them."""
        return {"view": view, "normalize": self.normalize, "rows": "pred" if self.swap_axes else None}


@dataclass(frozen=True)
class Search:
    slices: Annotated[bool, Option(OWN, "Search every usable column for weak slices.")] = False
    features: Annotated[Many, Option(OWN, "Search only these columns for weak slices.", "COL,...")] = None

    def options(self) -> dict[str, Any]:
        """As Python takes them."""
        return {"features": several(self.features) or self.slices or None}
