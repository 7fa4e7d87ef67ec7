"""What is known about a table of counts besides the counts, and how that is merged when tables are added."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from . import labels as rules
from .errors import InputError, listing, quote
from .labels import Label
from .spelling import named_by, word

NAMED_CLUSTERS = "named_clusters"
"""The key of `Meta.totals` that counts the batches of sentences or images that were given a `cluster=`."""

_ITEMS = {"entity": "sentence", "box": "image", "pixel": "image"}


class Note(NamedTuple):
    """Something to tell the reader, in no language yet: a locale key and the facts that fill it in."""

    code: str
    facts: Mapping[str, Any]


class Decision(NamedTuple):
    """How predictions were made from scores: positive from `threshold` up or, with None, the highest score.

    `default` says that the user chose no threshold.
    """

    threshold: float | None
    default: bool = False


class Meta(NamedTuple):
    """The classes of a table, and where its rows came from.

    labels      the classes, in order.
    listed      those that are classes whether or not a row has them; `ordered` says that the user ranked them so.
    positive    the positive class, where the user named one.
    background  a class that is in the matrix and in every error, and in no average.
    unit        what was counted: "row", "entity", "box" or "pixel".
    match       how spellings are matched; see `spelling`.
    left_out    rows that never reached the table, by reason.
    prevalence  the shares to which classes were reweighted, and which therefore do not vary.
    reweighted_by  what each class's weights were multiplied by to reach those shares, where that is known.
    unrepresented  where the rows were weighted for uneven labelling: those that no labelled row stands for.
    totals      figures of the source that are not rows and that add up, such as the images read.
    settings    how rows were made, such as the overlap that matched boxes. Only like results add up.
    paths       the files that were read, which saving must not overwrite.
    """

    labels: tuple[Label, ...] = ()
    positive: Label | None = None
    listed: tuple[Label, ...] = ()
    ordered: bool = False
    names: Mapping[Label, str] = {}
    background: Label | None = None
    unit: str = "row"
    match: str = "auto"
    left_out: Mapping[str, int] = {}
    decision: Decision | None = None
    prevalence: Mapping[Label, float] | None = None
    notes: tuple[Note, ...] = ()
    totals: Mapping[str, float] = {}
    settings: Mapping[str, Any] = {}
    paths: frozenset[str] = frozenset()
    unrepresented: int | None = None
    reweighted_by: Mapping[Label, float] = {}

    @property
    def remarks(self) -> tuple[Note, ...]:
        """The notes, then the decision and the prevalence in the same form."""
        found = list(self.notes)
        if self.decision:
            cut = self.decision.threshold
            found.append(Note("argmax", {}) if cut is None else Note("threshold", {"threshold": repr(cut)}))
        if self.prevalence:
            found.append(
                Note("prevalence", {"labels": [*self.prevalence], "shares": [*self.prevalence.values()]})
            )
        return tuple(found)

    @property
    def clustered_by(self) -> str | None:
        """For entities, boxes and pixels, "sentence" or "image"; unless the user named the clusters."""
        return None if NAMED_CLUSTERS in self.totals else _ITEMS.get(self.unit)

    @property
    def sampling(self) -> list[Note]:
        """What to say of rows that were labelled unevenly, as a note or as a finding."""
        if self.unrepresented is None:
            return []
        return [Note("labelled_rows_only" if self.unrepresented else "weighted_to_all_rows", {})]

    def arranged(self, present: Iterable[Label]) -> tuple[Label, ...]:
        """The classes of a table that has these labels. The listed ones lead, unless they are merely sorted.

        A background that is a word, such as O, comes last.
        """
        lead = self.listed if self.ordered or not self._is_sorted(self.listed) else ()
        named = (label for label in (self.positive, self.background) if label is not None)
        labels = rules.arrange([*present, *self.listed, *named], lead)
        last = isinstance(self.background, str) and self.background not in lead
        return tuple(sorted(labels, key=lambda label: label == self.background)) if last else labels

    def _is_sorted(self, labels: Sequence[Label]) -> bool:
        real = [label for label in labels if label != self.background]
        return len(real) < 2 or real == rules.sort(real)

    def locate(self, value: Any, option: str, positions: Mapping[Label, int] | None = None) -> int:
        """The index of the class that an option's value names, by its display name or any of its spellings."""
        positions = positions or rules.positions(self.labels)
        if isinstance(value, str) and value not in positions and value not in self.names.values():
            alike = named_by(value, self.labels, self.match) - {value}
            value = alike.pop() if len(alike) == 1 else value
        return rules.locate(value, positions, self.names, option)


def merge_meta(parts: Sequence[Meta]) -> Meta:
    """The meta of the parts' sum, but for its `labels`, which depend on the rows."""
    if any(part.prevalence for part in parts):
        raise InputError(
            "A matrix at another prevalence cannot be added. Add first, then set the prevalence."
        )
    if len(units := {part.unit for part in parts}) > 1:
        raise InputError(
            f"These results count different things ({listing(sorted(units))}), so they do not add up."
        )
    if other := next((part.settings for part in parts if part.settings != parts[0].settings), None):
        raise InputError(
            f"These results were made with different settings ({quote(parts[0].settings, 100)} and "
            f"{quote(other, 100)}), so they do not add up."
        )
    distinct = dict.fromkeys(part.labels for part in parts)
    rules.refuse_mixed({f"matrix {at + 1}": labels for at, labels in enumerate(distinct)})
    match = parts[0].match if len({part.match for part in parts}) == 1 else "exact"
    weighted = [part.unrepresented for part in parts if part.unrepresented is not None]
    ranked = [part.listed for part in parts if part.ordered]
    listed, certain = rules.merge_orders(ranked)
    if not ranked:
        lists = dict.fromkeys(part.listed for part in parts)
        listed = tuple(dict.fromkeys(label for labels in lists for label in labels))
        listed = tuple(rules.sort(listed)) if all(map(parts[0]._is_sorted, lists)) else listed
    return Meta(
        positive=_the_one("positive", [part.positive for part in parts], match, ".with_positive()"),
        listed=listed,
        ordered=bool(ranked) and certain,
        names=_merge_names(parts),
        background=_the_one("background", [part.background for part in parts], match, "background="),
        unit=parts[0].unit,
        match=match,
        left_out=_summed([part.left_out for part in parts]),
        unrepresented=sum(weighted) if weighted else None,
        totals=_summed([part.totals for part in parts]),
        settings=parts[0].settings,
        decision=parts[0].decision if same_decision(parts) else None,
        notes=tuple({repr(note): note for part in parts for note in part.notes}.values()),
        paths=frozenset().union(*(part.paths for part in parts)),
    )


def same_decision(parts: Sequence[Meta]) -> bool:
    return len({part.decision and part.decision[:1] for part in parts}) == 1


def _summed(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: sum(part.get(name, 0) for part in parts) for name in names}


def _the_one(role: str, labels: Sequence[Label | None], match: str, fix: str) -> Label | None:
    given = {label if match == "exact" else word(label): label for label in labels if label is not None}
    if len(given) > 1:
        raise InputError(
            f"These matrices have different {role} classes ({listing(given.values())}). "
            f"Give them the same one with {fix} before adding."
        )
    return next(iter(given.values()), None)


def _merge_names(parts: Sequence[Meta]) -> dict[Label, str]:
    names: dict[Label, str] = {}
    for part in parts:
        for label, name in part.names.items():
            if names.setdefault(label, name) != name:
                raise InputError(
                    f"Class {quote(label)} is named {quote(names[label])} in one matrix and {quote(name)} "
                    "in another. Give both the same names= before adding."
                )
    return names
