"""Planning the next study: how many rows to label."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, TypedDict

from ..analysis.gate.evidence import Evidence
from ..analysis.gate.requirements import Requirement, parse, two_sided_level
from ..analysis.intervals.estimator import CAUTIOUS
from ..analysis.matrix.prevalence import check_share
from ..analysis.plan.expected import Expectation, expect, expect_change
from ..analysis.plan.sample_size import POWER, row_kind
from ..analysis.plan.study import Goal, Question, StudyPlan, answer
from ..core.counts import Counts
from ..core.errors import InputError, one_of, quote
from ..core.meta import Meta
from ..metrics.catalogue import find
from ..render.document import Document
from ..render.locale import Locale
from ..render.sections.plan import plan_chart, plan_document, plan_page, plan_sentence
from ..stats.levels import check_level
from ..storage.header import header
from ..storage.json_text import plain
from .measurable import opened
from .result import Result, language

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PlannedQuestion(TypedDict):
    """One question of a `Plan`. What does not apply, or is not known, is None.

    Attributes:
        goal: "requirement", "width" or "difference".
        expected: The metric's value or, where there is a `baseline`, its change.
        needed: For a share, how many it takes of the rows that it looks at, such as positives for recall.
    """

    goal: Goal
    metric: str
    requirement: str | None
    expected: float
    baseline: float | None
    power: float | None
    width: float | None
    needed: int | None
    rows: int | None
    message: str


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """The result of `plan`."""

    study: StudyPlan
    about: Meta

    @property
    def meta(self) -> Meta:
        return self.about

    @property
    def rows(self) -> int | None:
        """The rows to label in all. It is None where that depends on a `prevalence` that was not given."""
        return self.study.rows

    @property
    def positives(self) -> int | None:
        """The positives among them."""
        return self.study.of_kind("positives")

    @property
    def negatives(self) -> int | None:
        """The negatives among them."""
        return self.study.of_kind("negatives")

    @property
    def more_rows(self) -> int | None:
        """The rows to label beyond those of the pilot, if there was one."""
        return self.study.more_rows

    @property
    def results(self) -> list[PlannedQuestion]:
        """What each requirement takes by itself."""
        return list(self._records(self.locale()))

    def _records(self, locale: Locale) -> Iterator[PlannedQuestion]:
        for own in self.study.answers:
            question, expectation = own.question, own.question.expectation
            yield PlannedQuestion(
                goal=question.goal,
                metric=question.metric,
                requirement=question.requirement.text if question.requirement else None,
                expected=expectation.measured.estimate.value,
                baseline=expectation.measured.baseline,
                power=question.aim if question.requirement else None,
                width=None if question.requirement else question.aim,
                needed=own.size.trials,
                rows=own.size.rows if expectation.rows_known else None,
                message=plan_sentence(own, self.study, locale),
            )

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Draw the power, or the interval's width, against the size of the study; return the Axes."""
        from ..render.plots.lines import line_plot

        return line_plot(partial(plan_chart, self.study.largest), self.locale(lang), ax, **style)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in ("rows", "positives", "negatives", "more_rows")}
        settings = {"level": self.study.level, "prevalence": self.study.prevalence}
        return (
            header("plan") | sizes | settings | {"questions": plain(list(self._records(self.locale(lang))))}
        )

    def document(self, locale: Locale) -> Document:
        return plan_document(self.study, locale)

    def page(self, locale: Locale) -> Document:
        return plan_page(self.study, locale)


def plan(
    goal: str | Iterable[str],
    *,
    expected: float | Sequence[float] | Mapping[str, float] | Result | None = None,
    pilot: Result | str | os.PathLike[str] | None = None,
    power: float | None = None,
    width: float | None = None,
    prevalence: float | None = None,
    disagreement: float | None = None,
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
) -> Plan:
    """How many rows to label: to meet a requirement, for an interval of a given width, or to tell two models apart.

    Args:
        goal: Requirements as for `check`, such as "recall >= 0.85". Or a metric alone: with `width` for its interval,
            and else to tell two models apart.
        expected: The metric's true value; a pair of values for an old and a new model; or values by metric.
            From recall, specificity and `prevalence`, any other metric follows.
        pilot: In place of `expected`, a result or a comparison, or a saved result. Its weights and clusters carry over.
        power: The chance that the study shows what is true (0.8). For a share it holds at every larger size too.
        width: The interval's high less its low.
        prevalence: The share of positives among the rows to label.
        disagreement: For a pair of values, the share of the metric's rows on which just one model is right.
            The default is that of independent errors, which asks for more rows than most pairs of models need.
        level: The confidence, which is one-sided for a requirement as in `check`.
        method: For the `width` of a share: "wilson" (the default), "exact" or "wald" (Buderer's formula).
        lang: "en" or "zh-TW".

    Returns:
        The rows to label, with the positives and negatives among them.

    Example:
        >>> study = plan("recall >= 0.85", expected=0.95, power=0.95, prevalence=0.1)
        >>> study.positives, study.rows
        (102, 1020)
    """
    one_of("method", method, ("auto", "exact") if width is None else ("auto", "wilson", "exact", "wald"))
    if isinstance(expected, Result) and pilot is None:
        expected, pilot = None, expected
    if (expected is None) == (pilot is None):
        raise InputError("A plan needs either expected=, such as 0.95, or an earlier result as pilot=.")
    prevalence = None if prevalence is None else check_share(prevalence)
    goals, aim = _goals(goal), _aim(power, width)
    if len({isinstance(x, Requirement) for x in goals}) > 1 or (width and isinstance(goals[0], Requirement)):
        raise InputError("Plan either for requirements, or for metrics alone such as 'recall' with width=.")
    bounded = isinstance(goals[0], Requirement)
    two_sided = two_sided_level(level) if bounded else check_level(level)
    bounds = CAUTIOUS if bounded else "auto"
    result = None if pilot is None else opened(pilot, "pilot=")
    evidence = None if result is None else result.evidence(two_sided, bounds)
    has_pair = evidence.has_baseline if evidence else _is_pair(expected)
    if disagreement is not None and (evidence or not has_pair):
        raise InputError("disagreement= goes with two models' values, as in expected=(0.90, 0.92).")
    questions = []
    for own in (each for x in goals for each in (_each_class(x, evidence) if evidence else [x])):
        name, requirement = (own.metric, own) if isinstance(own, Requirement) else (own, None)
        changes = requirement.relative if requirement else has_pair
        if not has_pair and (changes or not (requirement or width)):
            raise InputError(
                f"To plan for {quote(requirement.text if requirement else name)}, pass two models' values as "
                "expected=(old, new) or a comparison as pilot=. For one model, pass width= or a bar such as >= 0.9."
            )
        if evidence:
            expectation = _from_pilot(evidence, name, changes, prevalence)
        elif changes:
            values = tuple(_value(name, x) for x in expected)  # type: ignore[union-attr]
            share = None if disagreement is None else _number("disagreement", disagreement, 0, 1)
            expectation = expect_change(name, (values[0], values[1]), share, prevalence, two_sided)
        else:
            expectation = expect(name, _values(name, expected, len(goals)), prevalence, two_sided, bounds)
        kind: Goal = "requirement" if requirement else "width" if width else "difference"
        if kind == "difference":
            requirement = Requirement(
                name, ">" if expectation.measured.estimate.value > 0 else "<", 0.0, True
            )
        interval = "wilson" if method == "auto" else method
        questions.append(Question(kind, name, requirement, expectation, two_sided, aim, interval))
    known = prevalence or (_prevalence(evidence) if evidence else None)
    study = StudyPlan([*map(answer, questions)], level, known, evidence.counted.rows if evidence else None)
    return Plan(study, Meta() if result is None else result.meta, lang=language(lang))


def _goals(goal: Any) -> list[Requirement | str]:
    texts = [goal] if isinstance(goal, str) else list(goal) if isinstance(goal, Iterable) else []
    if not texts or not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"A plan is for a requirement such as 'recall >= 0.85', or a metric, not {quote(goal)}."
        )
    return [each for text in texts for each in ([text] if _is_metric(text) else parse(text))]


def _is_metric(text: str) -> bool:
    """Whether the text is a metric alone, with no comparison sign outside a class's name in brackets."""
    return not set(text.partition("[")[0] + text.rpartition("]")[2]) & set("<>≥≤")


def _each_class(goal: Requirement | str, evidence: Evidence) -> list[Requirement | str]:
    if isinstance(goal, str):
        return [*evidence.each_class(goal)]
    return [goal._replace(metric=name) for name in evidence.each_class(goal.metric)]


def _aim(power: float | None, width: float | None) -> float:
    if width is None:
        return POWER if power is None else _number("power", power, 0.5, 1 - 1e-9)
    if power is not None:
        raise InputError(
            "power= is for a requirement or a difference, and width= for an interval. Leave one out."
        )
    return _number("width", width, 1e-9, 1e9)


def _number(option: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{option}= is a number between {round(low, 6):g} and {high:g}, not {quote(value)}.")
    return float(value)


def _value(metric: str, value: Any) -> float:
    low, high = find(metric).metric.range
    return _number("expected", value, max(low, -1e9), min(high, 1e9))


def _is_pair(expected: Any) -> bool:
    if isinstance(expected, Mapping | str) or not isinstance(expected, Iterable):
        return False
    if not isinstance(expected, Sized) or len(expected) != 2:
        raise InputError(
            f"expected= is one value, two models' values, or values by metric, not {quote(expected)}."
        )
    return True


def _values(metric: str, expected: Any, goals: int) -> dict[str, float]:
    """The expected values by each metric's usual name. Of two models' values, the new model's is taken."""
    if isinstance(expected, Mapping):
        return {find(name).name: _value(name, value) for name, value in expected.items()}
    if goals > 1:
        raise InputError("Give each metric its value, as in expected={'recall': 0.95, 'specificity': 0.9}.")
    return {find(metric).name: _value(metric, list(expected)[1] if _is_pair(expected) else expected)}


def _from_pilot(evidence: Evidence, name: str, changes: bool, prevalence: float | None) -> Expectation:
    measured = evidence.change(name) if changes else evidence.measure(name)
    if prevalence is None:
        return Expectation(measured, ("pilot",))
    own, kind = _prevalence(evidence), row_kind(name)
    if not own or kind not in ("positives", "negatives") or find(name).label is not None:
        raise InputError(
            f"At another prevalence, a pilot tells only about recall and specificity, and not {name}. "
            "Pass its recall and specificity as expected=."
        )
    scale = own / prevalence if kind == "positives" else (1 - own) / (1 - prevalence)
    return Expectation(measured._replace(rows=round(measured.rows * scale)), ("pilot",))


def _prevalence(evidence: Evidence) -> float | None:
    """The share of the pilot's rows that are positive, where it has a positive class."""
    counts = evidence.counted
    if not isinstance(counts, Counts) or counts.positive_index is None:
        return None
    return float(counts.class_rows[counts.positive_index] / counts.rows)
