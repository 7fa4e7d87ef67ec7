"""One date or time, as people and programs write it."""

from __future__ import annotations

import re
import unicodedata
from datetime import datetime, timedelta
from typing import Any, NamedTuple

DATE_ORDERS = ("dmy", "mdy", "ymd")
EITHER = "either"

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_CLOCK = (
    r"(?:(?:t|,? +|_)(?P<before>上午|下午)? ?(?P<hour>\d\d?)(?=:|\d\d| ?[ap]m|$)"
    r"(?::?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,]\d+)?)?)? ?(?P<after>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>00|15|30|45))?)?(?: utc|\[.+\])?)?"
)
_DATES = (
    r"(?P<year>\d{3,4}) ?[-/.年] ?(?P<month>\d\d?)(?: ?[-/.月] ?(?P<day>\d\d?) ?日?|月)?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<first>\d\d?)[-/.] ?(?P<next>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d)",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{3,9})\.?,?[- /]?(?P<year>\d{4}|\d\d)",
    r"(?P<month>[a-z]{3,9})\.? (?:(?P<day>\d\d?)(?:st|nd|rd|th)?,? )?(?P<year>\d{4})",
)
_PATTERNS = [re.compile(_WEEKDAY + date + _CLOCK, re.ASCII) for date in _DATES]
_PAST_THE_HOUR = re.compile(
    r"([^:\[]*[ T午]\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?((?:[ A-Za-z+-].*)?)", re.ASCII
)
_MINGUO = 1911
"""Taiwan's official years count from this one."""


class Written(NamedTuple):
    """A clock's reading, and its `offset` from UTC where that is given.

    `order` is "dmy" or "mdy" where the numbers prove it. With `EITHER` they do not, and `clock` has the day first.
    """

    clock: datetime
    offset: timedelta | None = None
    order: str | None = None


def parse_time(text: str, date_order: str | None = None) -> Written | None:
    """The time that the text spells, or None.

    >>> parse_time("5 Jan 2024 3:30 PM").clock
    datetime.datetime(2024, 1, 5, 15, 30)
    """
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    if not (found := next(filter(None, (pattern.fullmatch(text) for pattern in _PATTERNS)), None)):
        return None
    parts = {name: part for name, part in found.groupdict().items() if part}
    try:
        order = _place_day(parts, date_order) if "first" in parts else None
        clock = datetime(_year(parts["year"]), _month(parts["month"]), int(parts.get("day", 1)))
        clock = clock.replace(
            hour=_hour(parts), minute=int(parts.get("minute", 0)), second=min(int(parts.get("second", 0)), 59)
        )
    except ValueError:
        return None
    if "zone" not in parts and "sign" not in parts:
        return Written(clock, None, order)
    offset = timedelta(hours=int(parts.get("hours", 0)), minutes=int(parts.get("minutes", 0)))
    return Written(clock, -offset if parts.get("sign") == "-" else offset, order)


def split_hour(value: Any) -> tuple[Any, int]:
    """A written time on the hour, which many rows share, and the seconds past it. Any other value stays whole.

    >>> split_hour("5 Jan 2024 3:30:15 PM")
    ('5 Jan 2024 3:00 PM', 1815)
    """
    if not (isinstance(value, str) and (found := _PAST_THE_HOUR.fullmatch(value))):
        return value, 0
    hour, minute, second, rest = found.groups("0")
    return f"{hour}:00{rest}", 60 * int(minute) + int(second)


def _place_day(parts: dict[str, str], date_order: str | None) -> str | None:
    """Name the numbers of a date such as 01/02/2024 in `parts`, and return what they show about their order."""
    first, second, last = parts["first"], parts["next"], parts["year"]
    # 24/01/05 may also start with its year, so only a year in full proves that the day is first.
    proved = "mdy" if int(second) > 12 else "dmy" if int(first) > 12 and len(last) == 4 else EITHER
    order = date_order or ("mdy" if proved == "mdy" else "dmy")
    names = {"d": "day", "m": "month", "y": "year"}
    parts.update({names[letter]: part for letter, part in zip(order, (first, second, last), strict=True)})
    return None if date_order or (int(first) == int(second) and len(last) == 4) else proved


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 3:
        return year + _MINGUO
    return year if len(digits) == 4 else year + (2000 if year < 69 else 1900)


def _month(text: str) -> int:
    if text.isdecimal():
        return int(text)
    return next((at for at, name in enumerate(_MONTHS.split(), 1) if name.startswith(text)), 0)


def _hour(parts: dict[str, str]) -> int:
    hour, half = int(parts.get("hour", 0)), parts.get("before") or parts.get("after")
    return hour % 12 + 12 * (half in ("pm", "下午")) if half and hour <= 12 else hour
