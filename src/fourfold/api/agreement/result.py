"""The result of measuring agreement among raters, and its list of items."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from ...analysis.agreement.ratings import Ratings
from ...analysis.agreement.summary import AgreementSummary, Pair, Panel, summarise
from ...analysis.intervals.estimator import Estimate
from ...core.errors import InputError, one_of, whole_number
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Meta
from ...render.document import Document
from ...render.locale import Locale
from ...render.records import estimate_records
from ...render.sections.agreement import agreement_document, items_document, verdict
from ...stats.levels import check_level
from ...storage.header import header
from ...storage.json_text import plain
from ..result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...analysis.gate.evidence import Evidence

ItemSource = Callable[[], tuple[Ratings, Array]]
"""Gives the ratings item by item, and the items' ids."""

_MOST_PAIRS_DRAWN = 15


class RatedItem(TypedDict):
    """`item` is the id, or the row's index. `majority` is None for a tie, and `share` of the ratings gave it.

    `ratings` is by rater; where raters have no names, by the rating's number.
    """

    item: Any
    majority: Label | None
    share: float | None
    ratings: dict[str, Label]


@dataclass(frozen=True, eq=False, repr=False)
class RatedItems(Result):
    """Items with their ratings and majority label, as dicts. `total` counts those that could have been listed."""

    rows: list[RatedItem]
    total: int
    disputed: bool
    raters: tuple[str, ...]
    about: Meta

    def __iter__(self) -> Iterator[RatedItem]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> RatedItem:
        return self.rows[index]

    @property
    def meta(self) -> Meta:
        return self.about

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        return header("items") | {"total": self.total, "items": plain(self.rows)}

    def document(self, locale: Locale) -> Document:
        return items_document(self.rows, self.total, self.disputed, self.raters, locale)


@dataclass(frozen=True, eq=False, repr=False)
class Agreement(Result):
    """How well raters agree. `agreement` makes one. Only `majority`, `items` and `disputed` show any item."""

    panel: Panel
    source: ItemSource
    level: float

    @cached_property
    def _summary(self) -> AgreementSummary:
        return summarise(self.panel, self.level)

    @cached_property
    def _items(self) -> tuple[Ratings, Array]:
        return self.source()

    @property
    def meta(self) -> Meta:
        return self.panel.meta

    @property
    def labels(self) -> list[Label]:
        """The classes, in order."""
        return list(self.meta.labels)

    @property
    def raters(self) -> list[str]:
        """The raters' names: their columns', or else their numbers from 1."""
        return list(self.panel.raters)

    def metric(self, name: str) -> float:
        """One coefficient. It is NaN where all the ratings are of one class.

        Args:
            name: "agreement" (raw), "fleiss_kappa", "krippendorff_alpha" (nominal), "ordinal_alpha",
                "interval_alpha", "gwet_ac1" or, for two raters, "cohen_kappa".
        """
        return self.panel.value(self.panel.coefficient(name))

    def interval(self, name: str, *, level: float | None = None) -> tuple[float, float]:
        """The coefficient's confidence interval, from resampling the items."""
        name, level = self.panel.coefficient(name), self.level if level is None else check_level(level)
        _, low, high = self.panel.estimates([name], level)[name]
        return low, high

    @property
    def metrics(self) -> dict[str, Estimate]:
        """Each coefficient that the result shows, as (value, low, high)."""
        return dict(self._summary.metrics)

    @property
    def verdict(self) -> str:
        """The result in two plain sentences."""
        return verdict(self._summary, self.locale())

    @property
    def pairs(self) -> dict[tuple[str, str], Estimate]:
        """Cohen's kappa as (value, low, high) for each pair of raters; of many, for the ten with the most items."""
        return {self._names(pair): pair.kappa for pair in self._summary.pairs}

    def _names(self, pair: Pair) -> tuple[str, str]:
        return self.panel.raters[pair.first], self.panel.raters[pair.second]

    def kappa(self, first: str | int, second: str | int) -> Estimate:
        """Cohen's kappa of any two raters, by name, on the items that both rated."""
        names = str(first), str(second)
        for name in names:
            one_of("rater", name, self.raters)
        if names[0] == names[1]:
            raise InputError("Name two different raters.")
        return self.panel.pair(self.raters.index(names[0]), self.raters.index(names[1]), self.level).kappa

    @property
    def majority(self) -> list[Label | None]:
        """Each item's commonest label, in the order of the items. It is None for a tie, or with no rating."""
        labels = [*self.meta.labels, None]
        return [labels[at] for at in self._items[0].majority[0].tolist()]

    def items(self) -> RatedItems:
        """Every item with its ratings and majority label."""
        count = len(self._items[1])
        return self._listed(np.arange(count), count, disputed=False)

    def disputed(self, top: int = 20) -> RatedItems:
        """The `top` items on which the raters are most evenly split."""
        share = self._items[0].majority[1]
        split = np.flatnonzero(share < 1)
        chosen = split[np.argsort(share[split], kind="stable")[: whole_number("top", top)]]
        return self._listed(chosen, len(split), disputed=True)

    def _listed(self, chosen: Array, total: int, disputed: bool) -> RatedItems:
        (ratings, ids), labels, raters = self._items, [*self.meta.labels, None], self.panel.raters
        given: dict[int, dict[str, Label]] = {at: {} for at in chosen.tolist()}
        own = np.isin(ratings.item, chosen)
        for at, by, label in zip(
            *(x[own].tolist() for x in (ratings.item, ratings.rater, ratings.label)), strict=True
        ):
            given[at][raters[by] if raters else str(len(given[at]) + 1)] = self.meta.labels[label]
        columns = (x[chosen].tolist() for x in (ids, *ratings.majority))
        rows = [
            RatedItem(item=plain(id), majority=labels[winner], share=plain(share), ratings=said)
            for id, winner, share, said in zip(*columns, given.values(), strict=True)
        ]
        return RatedItems(rows, total, disputed, raters, self.meta, lang=self.lang)

    def evidence(self, level: float, method: str) -> Evidence:
        """The measurements that `check`, `plan` and `compare` ask for."""
        from ...analysis.agreement.evidence import AgreementEvidence

        return AgreementEvidence(self.panel, level)

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Each coefficient with its interval, then Cohen's kappa of the pairs that agree least."""
        from ...render.plots.intervals import interval_plot

        locale, summary = self.locale(lang), self._summary
        rows = [(locale(f"coefficient.{name}"), *x) for name, x in summary.metrics.items()]
        pairs = sorted(summary.pairs, key=lambda x: np.nan_to_num(x.kappa.value, nan=2))[:_MOST_PAIRS_DRAWN]
        for pair in pairs if len(self.raters) > 2 else ():
            first, second = self._names(pair)
            rows.append((locale("agreement.plot_pair", first=first, second=second), *pair.kappa))
        footnote = locale("plot.intervals", level=self.level)
        return interval_plot(rows, locale("title.agreement"), locale, ax, footnote=footnote, **style)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        summary, labels, raters = self._summary, self.meta.labels, self.panel.raters
        record = {
            "verdict": verdict(summary, self.locale(lang)),
            "labels": labels,
            "level": self.level,
            "ratings": summary.ratings,
            "items": summary.items._asdict(),
            "metrics": estimate_records(summary.metrics),
            "pairs": [
                {"first": raters[x.first], "second": raters[x.second], "items": x.counts.rows}
                | estimate_records({"agreement": x.agreement, "cohen_kappa": x.kappa})
                for x in summary.pairs
            ],
            "classes": [x._asdict() | {"label": labels[x.label]} for x in summary.classes],
            "confusions": [
                {"labels": [labels[x.first], labels[x.second]], "share": x.share} for x in summary.confusions
            ],
            "raters": [
                x._asdict() | {"rater": raters[x.rater], "favours": labels[x.favours]} for x in summary.raters
            ],
            "odd_rater": summary.odd_rater and raters[summary.odd_rater.rater],
        }
        return header("agreement") | plain(record)

    def document(self, locale: Locale) -> Document:
        return agreement_document(self._summary, locale, most=12)

    def page(self, locale: Locale) -> Document:
        return agreement_document(self._summary, locale, most=2000)
