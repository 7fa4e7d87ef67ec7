"""Requirements such as 'recall[spam] >= 0.95': reading them, and holding an interval against them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from ...core.errors import InputError, quote
from ...stats.levels import check_level
from ..intervals.estimator import Estimate

Status = Literal["pass", "fail", "inconclusive"]

_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\s*%?"
_ONE = re.compile(
    rf"\s*(?P<metric>(?:[^\[<>≥≤]|\[.*?\](?=\s*[<>≥≤]))+?)\s*(?P<sign>>=|<=|[<>≥≤])\s*"
    rf"(?:(?P<baseline>baseline)(?:\s*(?P<offset>[+-]\s*{_NUMBER}))?|(?P<target>{_NUMBER}))\s*(?:[,;]|&&?|\band\b|$)",
    re.S | re.I,
)


class Requirement(NamedTuple):
    """`target` is the bar itself or, where `relative`, its distance from the baseline's value."""

    metric: str
    sign: str
    target: float
    relative: bool = False

    @property
    def at_least(self) -> bool:
        return self.sign[0] == ">"

    @property
    def text(self) -> str:
        offset = f" {'-' if self.target < 0 else '+'} {abs(self.target):.12g}" if self.target else ""
        return f"{self.metric} {self.sign} " + (
            f"baseline{offset}" if self.relative else f"{self.target:.12g}"
        )

    def bound(self, estimate: Estimate) -> Any:
        """The limit that has to clear the bar."""
        return estimate.low if self.at_least else estimate.high

    def met_by(self, value: Any) -> Any:
        """Whether the value meets the requirement, allowing for rounding error. NaN never does."""
        lead = (value - self.target) * (1 if self.at_least else -1)
        return lead >= -1e-12 if "=" in self.sign else lead > 1e-12

    def status(self, low: float, high: float) -> Status:
        """A pass where both limits meet the requirement, and a fail where neither does."""
        if math.isnan(low) or self.met_by(low) != self.met_by(high):
            return "inconclusive"
        return "pass" if self.met_by(low) else "fail"


def parse(given: str | Iterable[Any]) -> list[Requirement]:
    """One requirement, several joined by commas or 'and', or a list of either."""
    if not isinstance(given, str):
        if not isinstance(given, Iterable):
            raise InputError(f"A requirement is text such as 'recall >= 0.95', not {quote(given)}.")
        return [requirement for text in given for requirement in parse(text)]
    found: list[Requirement] = []
    at = 0
    while at < len(given.rstrip()) or not found:
        part = _ONE.match(given, at) if len(given) < 2000 else None
        if not part:
            raise InputError(
                f"{quote(given)} is not a requirement. Write a metric, one of >= > <= <, and a number, "
                "such as 'recall[spam] >= 0.95'. In a shell, put it in quotes."
            )
        number = (
            re.sub(r"\s", "", part["target"] or part["offset"] or "0")
            .replace("+-", "-")
            .replace("-+", "-")
            .replace("--", "")
            .replace("++", "")
        )
        target = float(number.rstrip("%")) / (100 if number.endswith("%") else 1)
        sign = {"≥": ">=", "≤": "<="}.get(part["sign"], part["sign"])
        found.append(Requirement(part["metric"], sign, target, bool(part["baseline"])))
        at = part.end()
    return found


def check_range(requirement: Requirement, span: tuple[float, float]) -> None:
    if not requirement.relative and not span[0] <= requirement.target <= span[1]:
        raise InputError(
            f"{requirement.metric} lies between {span[0]:g} and {span[1]:g}, so {quote(requirement.text)} "
            "asks nothing that data could settle. For a percentage, write 0.95 or 95%."
        )


def two_sided_level(confidence: float) -> float:
    """The level of the interval whose limits are one-sided bounds at this confidence."""
    if check_level(confidence) <= 0.5:
        raise InputError(f"level= must be above 0.5 for a one-sided bound, not {confidence:g}.")
    return 2 * confidence - 1
