"""A slice's conditions in words."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta

from ...read.features.condition import Condition
from ..locale import Locale
from ..wrapping import truncate

_LONGEST_VALUE = 60
_DAYS = 7


def rule_text(conditions: Sequence[Condition], locale: Locale) -> str:
    """Such as 'plan = intl and day_minutes < 217'."""
    return locale("rule.and").join(condition_texts(conditions, locale))


def condition_texts(conditions: Sequence[Condition], locale: Locale) -> list[str]:
    """Conditions on one value come before ranges."""
    ordered = sorted(conditions, key=lambda condition: condition.operator == "range")
    return [_condition_text(condition, locale) for condition in ordered]


def column_name(column: Hashable, locale: Locale) -> str:
    """An array's columns have only their positions."""
    return locale("rule.position", position=str(column)) if isinstance(column, int) else str(column)


def _condition_text(condition: Condition, locale: Locale) -> str:
    column, facet, operator, low, high, value, _ = condition
    subject = column_name(column, locale)
    if operator != "range" and value is None:
        return locale("rule.missing" if operator == "=" else "rule.present", subject=subject)
    if facet == "weekday":
        return locale("rule.on_days", subject=subject, days=_days(condition, locale))
    if locale.has(f"rule.{facet}"):
        subject = locale(f"rule.{facet}", subject=subject)
    if operator != "range":
        return f"{subject} {'=' if operator == '=' else '≠'} {_value_text(value, facet)}"
    if high is None:
        return f"{subject} ≥ {_value_text(low, facet)}"
    below = f"{subject} < {_value_text(high, facet)}"
    return below if low is None else f"{_value_text(low, facet)} ≤ {below}"


def _days(condition: Condition, locale: Locale) -> str:
    if condition.operator == "range":
        days = list(range(int(condition.low or 0), int(condition.high or _DAYS)))
    else:
        days = [day for day in range(_DAYS) if (day == condition.value) == (condition.operator == "=")]
    names = [locale("rule.weekdays").split()[day] for day in days]
    if len(days) > 2 and days[-1] - days[0] == len(days) - 1:
        return locale("word.span", low=names[0], high=names[-1])
    return locale("rule.or").join(names)


def _value_text(value: object, facet: str) -> str:
    """A cut in full, so that it can be typed back. A long category is shortened."""
    if not isinstance(value, float):
        return truncate(str(value), _LONGEST_VALUE)
    if facet == "time":
        earliest, latest = (
            (limit - datetime(1970, 1, 1)).total_seconds() for limit in (datetime.min, datetime.max)
        )
        moment = datetime(1970, 1, 1) + timedelta(seconds=min(max(value, earliest), latest - 1))
        return str(moment).removesuffix(":00").removesuffix(" 00:00")
    return repr(value).removesuffix(".0")
