"""How often a timeline reports a change that is not there, finds one that is, and names its cause.

    python benchmarks/sim_timeline.py [RUNS [TABLE ...]]

NannyML's default rule is restated from its source: an alert is a period more than three standard deviations from the
mean of the reference periods, here the first ten.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any

import numpy as np
from timing import publish

import fourfold as ff

RUNS = int(sys.argv[1]) if sys.argv[1:] else 1000
WEEKS, FIRST_DAY, REFERENCE = np.arange(52), date(2024, 1, 1), 10
LATE = WEEKS >= 29  # from week 30
Random = np.random.Generator
Design = Callable[[Random], dict[str, Any]]


def year(
    random: Random, right: Any = 0.9, rows: Any = 1000, positives: Any = 0.3, **more: Any
) -> dict[str, Any]:
    """Counted rows of two classes. `right` is each week's chance of a right answer, or a pair of them by class."""
    rows, positives = np.broadcast_to(rows, 52).astype(int), np.broadcast_to(positives, 52)
    chances = right if isinstance(right, tuple) else (right, right)
    ones = random.binomial(rows, positives)
    hits = [random.binomial(n, np.clip(p, 0, 1)) for n, p in zip((rows - ones, ones), chances, strict=True)]
    return {
        "truth": np.repeat([0, 0, 1, 1], 52),
        "pred": np.repeat([0, 1, 1, 0], 52),
        "count": np.concatenate([hits[0], rows - ones - hits[0], hits[1], ones - hits[1]]),
        "time": np.tile(np.datetime64(FIRST_DAY) + 7 * WEEKS, 4),
        **more,
    }


def in_groups(*parts: dict[str, Any]) -> dict[str, Any]:
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return joined | {"by": np.repeat(list("abc")[: len(parts)], 4 * 52)}


def row_by_row(random: Random, week: Any, right: Any, **more: Any) -> dict[str, Any]:
    truth = random.integers(2, size=len(week))
    pred = np.where(random.random(len(week)) < right, truth, 1 - truth)
    return {"truth": truth, "pred": pred, "time": np.datetime64(FIRST_DAY) + 7 * week, **more}


def weighted(random: Random) -> dict[str, Any]:
    weight = random.lognormal(0, 1, 52 * 200)
    return row_by_row(random, WEEKS.repeat(200), np.where(weight > 3, 0.8, 0.92), weight=weight)


def clustered(random: Random) -> dict[str, Any]:
    """Users who differ in difficulty, each with 40 rows over eight weeks."""
    user = np.arange(300).repeat(40)
    week = (random.integers(-7, 52, 300)[user] + random.integers(8, size=len(user))).clip(-1, 52)
    user, week = (x[(week >= 0) & (week < 52)] for x in (user, week))
    return row_by_row(random, week, random.beta(4.5, 0.5, 300)[user], cluster=user)


def five_classes(random: Random) -> dict[str, Any]:
    cells = np.array([0.6, 0.2, 0.1, 0.07, 0.03])[:, None] * (0.04 + 0.8 * np.eye(5))
    truth, pred = np.tile(np.divmod(np.arange(25), 5), 52)
    time = np.datetime64(FIRST_DAY) + 7 * WEEKS.repeat(25)
    count = random.multinomial(400, cells.ravel(), 52).ravel()
    return {"truth": truth, "pred": pred, "count": count, "time": time, "metric": "macro_f1"}


def late_labels(random: Random) -> dict[str, Any]:
    """Wrong answers are labelled sooner than right ones."""
    data, known = year(random), np.append(np.ones(48), [0.95, 0.8, 0.5, 0.2])
    kept = random.binomial(data["count"], np.concatenate([known, known**0.3, known, known**0.3]))
    doubled = {name: np.tile(data[name], 2) for name in ("pred", "time")}
    truth = np.append(data["truth"], np.full(4 * 52, np.nan))
    return doubled | {"truth": truth, "count": np.append(kept, data["count"] - kept)}


def wobble(random: Random, memory: float = 0) -> Any:
    """A standard deviation of one point, of which a week keeps `memory` from the one before."""
    noise = random.normal(size=52)
    for week in WEEKS[1:]:
        noise[week] = memory * noise[week - 1] + (1 - memory**2) ** 0.5 * noise[week]
    return 0.01 * noise


STABLE: dict[str, Design] = {
    "1,000 rows a week": year,
    "20 to 5,000 rows a week": lambda r: year(r, rows=np.exp(r.uniform(np.log(20), np.log(5000), 52))),
    "30 rows a week": lambda r: year(r, 0.8, 30),
    "Accuracy 0.998": lambda r: year(r, 0.998),
    "Recall, as positives go from 2% to 30%": lambda r: year(
        r, positives=0.02 + 0.28 * LATE, metric="recall"
    ),
    "Macro F1 of five uneven classes": five_classes,
    "Skewed weights, heavier on errors": weighted,
    "Users who stay for eight weeks (`cluster=`)": clustered,
    "Errors are labelled first in the last four weeks": late_labels,
    "A last week of 150 harder rows": lambda r: year(
        r, np.where(WEEKS < 51, 0.9, 0.75), np.where(WEEKS < 51, 1000, 150)
    ),
    "Wobble of a point": lambda r: year(r, 0.9 + wobble(r)),
    "Wobble, 100 to 50,000 rows a week": lambda r: year(r, 0.9 + wobble(r), 100 * 500 ** r.random(52)),
    "Wobble with heavy tails (t, 4 df)": lambda r: year(r, 0.9 + 0.00707 * r.standard_t(4, 52), 3000),
    "Wobble that lingers (autocorrelation 0.5)": lambda r: year(r, 0.9 + wobble(r, 0.5)),
}
CHANGING: dict[str, tuple[Design, str]] = {
    "0.90 to 0.88, 1,000 rows a week": (lambda r: year(r, 0.9 - 0.02 * LATE), "error_rates"),
    "The same with wobble": (lambda r: year(r, 0.9 - 0.02 * LATE + wobble(r)), "error_rates"),
    "The same with 250 rows a week": (lambda r: year(r, 0.9 - 0.02 * LATE, 250), "error_rates"),
    "0.90 to 0.89": (lambda r: year(r, 0.9 - 0.01 * LATE), "error_rates"),
    "A harder class goes from 20% to 35%": (
        lambda r: year(r, (0.95, 0.75), 1000, 0.2 + 0.15 * LATE),
        "class_mix",
    ),
    "A harder group goes from 20% to 40%": (
        lambda r: in_groups(year(r, 0.93, 800 - 200 * LATE), year(r, 0.8, 200 + 200 * LATE, 0.5)),
        "group_mix",
    ),
    "One of three groups goes from 0.90 to 0.83": (
        lambda r: in_groups(year(r, rows=330), year(r, rows=330), year(r, 0.9 - 0.07 * LATE, 330)),
        "error_rates",
    ),
}


def three_sigma_alerts(trend: ff.Timeline) -> Any:
    values = np.array([report.metric(trend.metric) for report in trend.periods.values()])
    reference = values[:REFERENCE]
    return np.abs(values[REFERENCE:] - np.nanmean(reference)) > 3 * np.nanstd(reference)


def runs(name: str, design: Design, count: int = RUNS) -> Iterator[dict[str, Any]]:
    random = np.random.default_rng(list(name.encode()))
    return (design(random) | {"every": "week"} for _ in range(count))


def shares(found: list[Any]) -> list[str]:
    return [f"{share:.1%}" for share in np.mean(found, axis=0)]


def false_changes() -> Iterator[list[str]]:
    for name, design in STABLE.items():
        trends = (ff.timeline(**data) for data in runs(name, design))
        yield [name, *shares([(bool(x.changes), three_sigma_alerts(x).any()) for x in trends])]


def true_changes() -> Iterator[list[str]]:
    week_30 = FIRST_DAY + timedelta(weeks=29)
    for name, (design, cause) in CHANGING.items():
        changes = [ff.timeline(**data).changes for data in runs(name, design)]
        firsts = [own[0] for own in changes if own]
        dated = sum(abs((x.start - week_30).days) <= 14 for x in firsts)
        given = shares([(x.earliest <= week_30 <= x.latest, x.cause == cause) for x in firsts])
        yield [name, f"{len(firsts) / RUNS:.1%}", f"{dated / RUNS:.1%}", *given]


def first_alarm(data: dict[str, Any], start: int) -> float:
    """The first week, counted from 1, in which a check of all the rows so far fails."""
    for week in range(start, 53):
        known = data["time"] < np.datetime64(FIRST_DAY) + 7 * week
        so_far = {name: x[known] if isinstance(x, np.ndarray) else x for name, x in data.items()}
        if ff.check(ff.timeline(**so_far)).status == "fail":
            return week
    return np.inf


def weekly_checks() -> Iterator[list[str]]:
    years = max(RUNS // 5, 1)
    name = "Wobble, 100 to 50,000 rows a week"
    weeks = np.array([first_alarm(data, 2) for data in runs(f"weekly {name}", STABLE[name], years)])
    yield [name, f"{np.isfinite(weeks).mean():.0%}", ""]
    for drop in (0.02, 0.05):
        name = f"0.90 to {0.9 - drop:.2f} in week 30"
        drops = runs(name, lambda r, drop=drop: year(r, 0.9 - drop * LATE), years)
        weeks = np.array([first_alarm(data, 30) for data in drops])
        yield [name, f"{np.isfinite(weeks).mean():.0%}", f"{np.median(weeks) - 29:.0f}"]


if __name__ == "__main__":
    tables = {
        "false changes": (["A stable year", "Fourfold", "Three-sigma rule"], false_changes),
        "true changes": (
            ["A change in week 30", "Found", "Within two weeks", "Date range holds it", "Right cause"],
            true_changes,
        ),
        "weekly checks": (["Checked every week", "Years with a fail", "Median weeks to fail"], weekly_checks),
    }
    for table in sys.argv[2:] or tables:
        header, rows = tables[table]
        lines = [print(*line, sep=" | ", flush=True) or line for line in rows()]
        count = RUNS // 5 if table == "weekly checks" else RUNS
        publish("timeline-method.md", table, header, lines, f"{count:,} simulated years for each line.")
