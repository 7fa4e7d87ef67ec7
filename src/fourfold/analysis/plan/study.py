"""The size of the next study: to meet a requirement, for an interval of a given width, or to tell two models apart."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...core.errors import InputError, quote
from ...stats import power as sizes
from ..gate.evidence import Measured
from ..gate.requirements import Requirement, check_range
from .expected import Expectation
from .sample_size import SampleSize, round_up, row_kind, rows_for_width, rows_to_settle, share_at

Goal = Literal["requirement", "width", "difference"]
_CURVE_POINTS, _REFINEMENTS, _FEWEST_ROWS = 300, 3, 10


class Question(NamedTuple):
    """One thing that a study should show.

    Attributes:
        requirement: What the interval has to clear. For a difference it is 0, and for a width there is none.
        level: That of the two-sided interval, whose limits are the bounds of a requirement.
        aim: The power to reach, or the width.
        method: The interval of a share, for a width.
    """

    goal: Goal
    metric: str
    requirement: Requirement | None
    expectation: Expectation
    level: float
    aim: float
    method: str

    @property
    def test(self) -> str:
        """The method behind the size, as a key of the locales' plan table."""
        if self.expectation.measured.trials:
            return "exact_power" if self.requirement else f"width_{self.method}"
        return "paired" if self.requirement and self.expectation.discordant is not None else "square_root"

    @property
    def widest(self) -> float:
        """The width of the metric's whole range, or of that of its change, which can go either way."""
        measured = self.expectation.measured
        return (measured.span[1] - measured.span[0]) * (1 if measured.baseline is None else 2)

    def size(self, aim: float) -> SampleSize | None:
        """The size for this power or width, or None where that is out of reach or spans the whole range."""
        if self.requirement is None and aim >= self.widest:
            return None
        size, at_size = self._size(self.expectation.measured, aim), self.expectation.at_size
        for _ in range(_REFINEMENTS):  # a small sample's interval is wider than the square root rule has it
            size = self._size(at_size(max(size.rows, _FEWEST_ROWS)), aim) if size and at_size else size
        return size

    def _size(self, measured: Measured, aim: float) -> SampleSize | None:
        discordant, fraction = self.expectation.discordant, self.expectation.fraction
        if self.requirement is None:
            size = rows_for_width(measured, aim, self.level, self.method)
            return (
                size
                if not size or discordant is None
                else size._replace(trials=round_up(size.rows * fraction))
            )
        if discordant is None:
            return rows_to_settle(self.requirement, measured, self.level, aim)
        change, bar = measured.estimate.value, self.requirement.target
        trials = sizes.paired_trials(change, discordant, bar, (1 - self.level) / 2, aim)
        return (
            SampleSize(round_up(trials / fraction), round_up(trials)) if trials < sizes.MOST_TRIALS else None
        )


class Answer(NamedTuple):
    """`kind` names the rows that `size.trials` counts. `others` has the sizes at other powers or widths."""

    question: Question
    size: SampleSize
    kind: str
    others: Sequence[tuple[float, SampleSize]]

    def count(self, size: SampleSize) -> int:
        """The size in the rows that the metric looks at or, where that is all of them, in rows."""
        return size.rows if self.kind == "all_rows" else size.trials or size.rows

    def curve(self) -> tuple[list[int], list[float]]:
        """Sizes, as `count` has them, with the power or the width at each."""
        question, count = self.question, self.count(self.size)
        trials, requirement = question.expectation.measured.trials, question.requirement
        if trials and requirement and self.size.trials:
            shares = np.array([share_at(trials[0], requirement.target), trials[1]])
            bar, expected = shares if requirement.at_least else 1 - shares
            grid = np.unique(np.linspace(1, 2 * self.size.trials, _CURVE_POINTS).round().astype(int)).tolist()
            powers = [sizes.exact_power(n, bar, expected, (1 - question.level) / 2) for n in grid]
            return [round(n * count / self.size.trials) for n in grid], powers
        aims = np.linspace(0.1, 0.99, 40) if requirement else question.aim * np.linspace(2.5, 0.7, 40)
        found = [(self.count(size), aim) for aim in aims.tolist() if (size := question.size(aim))]
        return [x for x, _ in found], [y for _, y in found]


def answer(question: Question) -> Answer:
    """The size that the question takes, or a refusal that says why there is none."""
    measured, requirement = question.expectation.measured, question.requirement
    value = measured.estimate.value
    if math.isnan(value):
        raise InputError(f"{question.metric} is undefined on the pilot. Label more rows, or pass expected=.")
    if question.goal == "difference" and abs(value) < 1e-9:
        raise InputError(
            f"The two models are equal in {question.metric}, so no number of rows tells them apart. To show that one "
            f"is no worse, plan for '{question.metric} >= baseline - 0.01'."
        )
    if requirement:
        check_range(requirement, measured.span)
        if not requirement.met_by(value) or abs(value - requirement.target) < 1e-9:
            raise InputError(
                f"At {'a change' if requirement.relative else 'a value'} of {value:.4g}, no number of rows would show "
                f"{quote(requirement.text)}. The value has to be beyond the bar, with room to spare."
            )
    if not requirement and question.aim >= question.widest:
        raise InputError(
            f"No interval here is wider than {question.widest:g}, so width={question.aim:g} takes no "
            "rows. For 5 points either side, pass width=0.1."
        )
    if question.test == "width_wald" and measured.trials and measured.trials[1] in (0, 1):
        raise InputError("A Wald interval has no width at a share of 0 or 1. Leave out method=.")
    if (size := question.size(question.aim)) is None:
        raise InputError(
            f"For {question.metric} that takes over {sizes.MOST_TRIALS:,} rows, or the pilot has too few to tell. "
            "Ask for less, or label a larger pilot."
        )
    aims = {0.8, 0.9, 0.95, question.aim} if requirement else {question.aim * x for x in (2, 1, 0.5)}
    others = [(aim, own) for aim in sorted(aims, reverse=not requirement) if (own := question.size(aim))]
    kind = row_kind(question.metric) if size.trials else "all_rows"
    unnamed = kind == "counted_rows" and question.expectation.rows_known
    return Answer(question, size, "all_rows" if unnamed else kind, others)


class StudyPlan(NamedTuple):
    """`level` is the confidence that the user gave, and `labelled` the rows of any pilot."""

    answers: Sequence[Answer]
    level: float
    prevalence: float | None
    labelled: int | None

    @property
    def largest_first(self) -> list[Answer]:
        """The questions, from the one that takes most rows."""
        return sorted(self.answers, key=lambda answer: -answer.size.rows)

    @property
    def largest(self) -> Answer:
        return self.largest_first[0]

    @property
    def largest_of_each_kind(self) -> list[Answer]:
        """For each kind of row that a question counts, the question that takes most."""
        kinds = dict.fromkeys(answer.kind for answer in self.answers)
        return [next(x for x in self.largest_first if x.kind == kind) for kind in kinds]

    @property
    def rows(self) -> int | None:
        known = all(answer.question.expectation.rows_known for answer in self.answers)
        return self.largest.size.rows if known else None

    def of_kind(self, kind: Literal["positives", "negatives"]) -> int | None:
        """The positives or negatives that the questions take, or that so many rows hold."""
        found = [answer.size.trials or 0 for answer in self.answers if answer.kind == kind]
        if self.rows and self.prevalence:
            share = self.prevalence if kind == "positives" else 1 - self.prevalence
            found.append(math.floor(self.rows * share + 1e-9))
        return max(found, default=None)

    @property
    def more_rows(self) -> int | None:
        return None if self.rows is None or self.labelled is None else max(self.rows - self.labelled, 0)
