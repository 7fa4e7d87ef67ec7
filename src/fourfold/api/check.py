"""The release gate."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, TypedDict, cast

from ..analysis.compare.unpaired import AgainstBaseline
from ..analysis.gate.evidence import Evidence
from ..analysis.gate.outcomes import GateResult, GateSettings, Outcome, run_gate
from ..analysis.gate.requirements import Status, parse
from ..analysis.intervals.estimator import CAUTIOUS
from ..core.errors import InputError, one_of, quote
from ..core.keys import by_value
from ..core.meta import Meta
from ..render import records
from ..render.document import Document
from ..render.locale import Locale
from ..render.sections.gate import MOST_LINES, gate_document, junit, reason
from ..storage.header import header
from ..storage.json_text import plain
from .measurable import opened
from .result import Result, Writer, language

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RequirementResult(TypedDict):
    """One requirement of a `Check`. What does not apply, or is undefined, is None.

    Attributes:
        group: The group's value in each `by=` column, or None for all the rows.
        value, low, high: The metric, or its change from the `baseline`, with its one-sided bounds.
        more_rows: The further rows that would settle an inconclusive one with 80% power.
        outlook: What they would bring if the value stays as it is: "pass" or "fail".
        needed: For a share, how many of the rows that it looks at that takes, such as positives for recall.
        passing_bar, passing_margin: The strictest target, or the least margin, with which it would pass now.
    """

    requirement: str
    group: list[Any] | None
    status: Status
    value: float | None
    low: float | None
    high: float | None
    baseline: float | None
    more_rows: int | None
    outlook: Status | None
    needed: int | None
    passing_bar: float | None
    passing_margin: float | None
    message: str


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """The result of `check`. It is true only when it passes, so a test can `assert result, result`."""

    gate: GateResult
    about: Meta

    @property
    def meta(self) -> Meta:
        return self.about

    @property
    def status(self) -> Status:
        """One of "pass", "fail" and "inconclusive"."""
        return self.gate.status

    def __bool__(self) -> bool:
        return self.status == "pass"

    @property
    def results(self) -> list[RequirementResult]:
        """Each requirement's outcome; with `each_group=True`, in each group too."""
        return self._records(self.gate.outcomes, self.locale())

    @property
    def more_rows(self) -> int | None:
        """The further labelled rows that settle what is inconclusive with 80% power, if the values stay as they are."""
        return max((x.more_rows for x in self.gate.outcomes if x.more_rows), default=None)

    @property
    def groups(self) -> dict[Any, Check]:
        """Each group's own check, by its value (a tuple, for several `by=` columns)."""
        return by_value({x: Check(own, self.about, lang=self.lang) for x, own in self.gate.groups.items()})

    @property
    def failing_groups(self) -> list[Any]:
        """The groups that clearly fail a requirement, allowing for the number of groups."""
        return list(by_value({x.group: x for x in self.gate.failing_groups if x.group}))

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Draw how far each value and its bounds lie from the bar, and return the Axes."""
        from ..render.plots.decisions import gate_plot

        return gate_plot(self.gate, self.locale(lang), ax, **style)

    def to_junit(self, lang: str | None = None) -> str:
        """JUnit XML with a test case for each requirement. `save` writes it for names that end in .xml."""
        return junit(self.gate, self.locale(lang))

    def writers(self) -> dict[str, Writer]:
        return super().writers() | {".xml": self.to_junit}

    def _records(self, outcomes: Iterable[Outcome], locale: Locale) -> list[RequirementResult]:
        figures = ("baseline", "more_rows", "outlook", "needed", "passing_bar", "passing_margin")
        rows = [
            {"requirement": x.requirement.text, "group": x.group and list(x.group), "status": x.status}
            | records.estimate_record(x.estimate, infinite=True)
            | plain({name: getattr(x, name) for name in figures})
            | {"message": reason(x, self.gate, locale)}
            for x in outcomes
        ]
        return cast(list[RequirementResult], rows)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        locale, gate = self.locale(lang), self.gate
        record = header("check") | {
            "status": self.status,
            **gate.settings._asdict(),
            "requirements": self._records(gate.outcomes, locale),
            "notes": [{"code": note.code, "message": locale.note(note)} for note in gate.notes],
        }
        groups = [
            {"group": list(name), "status": own.status, "requirements": self._records(own.outcomes, locale)}
            for name, own in gate.groups.items()
        ]
        failing = self._records(gate.failing_groups, locale)
        record |= {"by": list(gate.by), "groups": groups, "failing_groups": failing} if groups else {}
        return cast(dict[str, Any], plain(record))

    def document(self, locale: Locale) -> Document:
        return gate_document(self.gate, locale, MOST_LINES)

    def page(self, locale: Locale) -> Document:
        return gate_document(self.gate, locale)


def check(
    result: Result | str | os.PathLike[str],
    *requirements: str | Iterable[str],
    require: str | Iterable[str] = (),
    baseline: Result | str | os.PathLike[str] | None = None,
    margin: float = 0.0,
    each_group: bool = False,
    level: float = 0.95,
    point: bool = False,
    method: str = "exact",
    lang: str | None = None,
) -> Check:
    """Whether the data shows that a model meets its requirements.

    A requirement passes when its one-sided bound clears the bar, fails when a bound shows a miss, and is otherwise
    inconclusive. Where the result has groups, any group that clearly fails is named, even beside a pass.

    Args:
        result: A matrix, a report or any other result with metrics, or a saved one. With a comparison of two models,
            the first is the baseline of the second, row by row.
        *requirements, require: Such as "recall >= 0.95", "recall[*] >= 0.8" for every class, or
            "macro_f1 >= baseline - 0.02".
        baseline: An earlier result, or a saved one. Only its counts are known, so a comparison is more sensitive.
        margin: Against a baseline, no required metric may drop by more than this.
        each_group: Require the same of every group of `by=`.
        level: The confidence of each bound.
        point: Judge the values themselves, and not their bounds.
        method: The bound of a share: "exact" or "wilson".
        lang: "en" or "zh-TW". The default is the result's.

    Returns:
        The status of the whole and of each requirement, with the rows that would settle what is inconclusive.

    Example:
        >>> from fourfold import ConfusionMatrix
        >>> check(ConfusionMatrix([[90, 10], [1, 36]], rows="truth"), "recall >= 0.95").status
        'inconclusive'
    """
    one_of("method", method, ("auto", "exact", "wilson"))
    if not isinstance(margin, Real) or not 0 <= float(margin) < math.inf:
        raise InputError(f"margin= is the drop to allow from a baseline, such as 0.02, not {quote(margin)}.")
    now, before = opened(result, "check"), None if baseline is None else opened(baseline, "baseline=")
    bounds = CAUTIOUS if method == "exact" else method

    def evidence_at(level: float) -> Evidence:
        own = now.evidence(level, bounds)
        if before is None:
            return own
        if own.has_baseline:
            raise InputError("This result has a baseline of its own, so leave out baseline=.")
        return AgainstBaseline.of(own, before.evidence(level, bounds))

    settings = GateSettings(level, bool(point), float(str(margin)), bool(each_group))
    gate = run_gate(evidence_at, parse([*requirements, require]), settings)
    about = now.meta._replace(paths=now.meta.paths | (now if before is None else before).meta.paths)
    return Check(gate, about, lang=language(lang or now.lang))
