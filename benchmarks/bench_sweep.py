"""Every feature at a usual size and at ten times it, in Python and on the command line, in CPU seconds.

python benchmarks/bench_sweep.py slices page    prints the rows whose names have one of these words
"""

from __future__ import annotations

import shlex
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from bench_matching import tags, write_coco, write_masks
from timing import duration, run

import fourfold as ff

HEADER = ("Work", "Usual size", "Python", "At 10 times", "Growth", "Command", "At 10 times", "Peak MB")
ROWS = 30_000
PAIR = "--truth truth --pred pred"
BINARY = "--truth sick --pred flagged"


class Feature(NamedTuple):
    """`make` writes the input of a size into the current folder, and gives what `call` takes.

    In `command`, `{columns}` stands for those of that frame after the first.
    """

    name: str
    size: int
    unit: str
    make: Callable[[int], Any]
    call: Callable[[Any], Any]
    command: str = ""


@cache
def log(rows: int, classes: int = 12, groups: int = 8, days: int = 180) -> pl.DataFrame:
    """A model's log with skewed classes and groups, a weak slice, a change over time, and gaps."""
    random = np.random.default_rng(7)

    def skewed(values: int) -> Any:
        return (random.random(rows) ** 2.5 * values).astype(int)

    def answers(error: Any) -> Any:
        return names.gather(np.where(random.random(rows) < error, skewed(classes), truth))

    names = pl.Series([f"{'類別' if at % 3 else 'Kind'} {at:x}z" for at in range(classes)])
    truth, age, day = skewed(classes), random.gamma(9, 5, rows).round(1), random.random(rows) * days
    error = 0.1 + 0.15 * (age > 65) + 0.08 * (day > 0.7 * days)
    sick = random.random(rows) < 0.15
    risk = 1 / (1 + np.exp(-random.normal(3.0 * sick - 2, 1 + error)))
    frame = {
        "id": [f"case-{at:x}" for at in random.permutation(rows)],
        "truth": names.gather(truth),
        "pred": answers(error),
        "old": answers(error + 0.02),
        "sick": sick.astype(int),
        "flagged": (risk >= 0.5).astype(int),
        "risk": risk,
        "old_risk": np.clip(risk + random.normal(0, 0.1, rows), 0, 1),
        "audited": pl.Series(np.where(random.random(rows) < 0.03, sick, np.nan), nan_to_null=True).cast(int),
        "site": [f"site {at}" for at in skewed(groups)],
        "age": age,
        "patient": skewed(rows // 4),
        "weight": random.lognormal(0, 0.5, rows),
        "seen": np.datetime64("2020-01-01", "ms") + (day * 86_400).astype("m8[s]"),
    }
    return pl.DataFrame(frame).with_columns(
        answer=pl.format("For {}, I would say {} .", "site", "pred"),
        reviewed=pl.when(pl.col("audited").is_not_null()).then("truth"),
        tags=pl.concat_str("truth", "site", separator=";"),
        guesses=pl.concat_str("pred", "site", separator=";"),
    )


def rows(size: int, grows: str = "rows", **fixed: int) -> pl.DataFrame:
    frame = log(**{"rows": ROWS, **fixed, grows: size})
    frame.write_csv("rows.csv")
    return frame


def class_scores(size: int, grows: str) -> pl.DataFrame:
    rows, classes = {"rows": (size, 10), "classes": (3000, size)}[grows]
    random = np.random.default_rng(8)
    truth, logits = random.integers(classes, size=rows), random.gumbel(size=(rows, classes))
    logits[np.arange(rows), truth] += 3
    chances = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    frame = pl.DataFrame({"truth": truth, **{f"prob_{at}": chances[:, at] for at in range(classes)}})
    frame.write_parquet("scores.parquet")
    return frame


def with_scores(frame: pl.DataFrame) -> ff.Report:
    return ff.evaluate("truth", score=frame.columns[1:], data=frame)


def models(size: int) -> pl.DataFrame:
    frame, random = log(ROWS), np.random.default_rng(9)
    either = (frame["pred"].zip_with(pl.Series(random.random(ROWS) < 0.5), frame["old"]) for _ in range(size))
    frame = pl.DataFrame({"truth": frame["truth"], **{f"pred_{at}": x for at, x in enumerate(either)}})
    frame.write_csv("models.csv")
    return frame


def shards(size: int) -> list[ff.Report]:
    """Results with clusters, and the same as files."""
    parts = [
        ff.evaluate(
            "sick",
            "flagged",
            data=part.with_columns(patient=pl.col("patient") % 5 + 5 * at),
            cluster="patient",
        )
        for at, part in enumerate(log(ROWS).head(40 * size).iter_slices(40))
    ]
    Path("shards").mkdir()
    for at, part in enumerate(parts):
        part.save(f"shards/{at}.json")
    return parts


def two_files(size: int) -> list[pl.DataFrame]:
    sides = [log(size)["id", "truth"], log(size)["id", "pred"].reverse()]
    for name, side in zip(("a.csv", "b.csv"), sides, strict=True):
        side.write_csv(name)
    return sides


def saved(size: int) -> str:
    ff.evaluate("sick", "flagged", score="risk", by="site", data=log(size)).save("saved.json")
    return "saved.json"


def tagged(size: int) -> tuple[Any, Any]:
    sides = tags(size)
    sentences = (
        "".join(f"word {a} {b}\n" for a, b in zip(*pair, strict=True)) for pair in zip(*sides, strict=True)
    )
    Path("tags.conll").write_text("\n".join(sentences))
    return sides


def on_rows(name: str, call: Callable[..., Any], command: str) -> Feature:
    verb, _, options = command.partition(" ")
    return Feature(name, ROWS, "rows", rows, lambda frame: call(data=frame), f"{verb} rows.csv {options}")


report, binary = partial(ff.evaluate, "truth", "pred"), partial(ff.evaluate, "sick", "flagged")
FEATURES = [
    on_rows("Report", report, f"report {PAIR}"),
    on_rows("Report with weights", partial(report, weight="weight"), f"report {PAIR} --weight weight"),
    on_rows("Report with clusters", partial(report, cluster="patient"), f"report {PAIR} --cluster patient"),
    on_rows(
        "Report by site and age", partial(report, by=["site", "age"]), f"report {PAIR} --by site --by age"
    ),
    on_rows("Report with scores", partial(binary, score="risk"), f"report {BINARY} --score risk"),
    on_rows(
        "Curves with clusters, by site",
        partial(ff.curves, "sick", "risk", cluster="patient", by="site"),
        "curves --truth sick --score risk --cluster patient --by site",
    ),
    on_rows(
        "Threshold",
        lambda data: ff.curves("sick", "risk", data=data).best(require="recall >= 0.9"),
        "threshold --truth sick --score risk --require 'recall >= 0.9'",
    ),
    on_rows(
        "Check each group",
        lambda data: ff.check(binary(data=data, by="site"), "f1 >= 0.3", each_group=True),
        f"check {BINARY} --by site --each-group --require 'f1 >= 0.3'",
    ),
    on_rows(
        "Compare macro F1",
        partial(ff.compare, "truth", "pred", "old", metric="macro_f1"),
        f"compare {PAIR} --pred old --metric macro_f1",
    ),
    on_rows(
        "Compare scores",
        partial(ff.compare, "sick", score=["risk", "old_risk"]),
        "compare --truth sick --score risk --score old_risk",
    ),
    on_rows(
        "Slices",
        partial(ff.slices, "truth", "pred", features=["site", "age", "weight", "seen"]),
        f"slices {PAIR} --features site,age,weight,seen",
    ),
    on_rows(
        "Timeline",
        partial(ff.timeline, "truth", "pred", time="seen", by="site"),
        f"timeline {PAIR} --time seen --by site",
    ),
    on_rows(
        "Estimate", partial(ff.estimate, "audited", "flagged"), "estimate --truth audited --pred flagged"
    ),
    on_rows("Agreement", partial(ff.agreement, "truth", "pred", "old"), "agreement --raters truth,pred,old"),
    on_rows(
        "Multilabel", partial(ff.multilabel, "tags", "guesses"), "multilabel --truth tags --pred guesses"
    ),
    on_rows(
        "Page with scores, groups and examples",
        lambda data: binary(data=data, score="risk", by="site", show="id").save("a.html"),
        f"report {BINARY} --score risk --by site --show id -o a.html",
    ),
    on_rows(
        "Save scores",
        lambda data: binary(data=data, score="risk").save("a.json"),
        f"report {BINARY} --score risk -o a.json",
    ),
    Feature("Load scores by site", ROWS, "rows", saved, ff.load, "report saved.json"),
    Feature(
        "Join", ROWS, "rows", two_files, lambda x: ff.evaluate(data=x, id="id"), "report a.csv b.csv --id id"
    ),
    *(
        Feature(name, size, unit, partial(rows, grows=unit), call, command)
        for name, size, unit, call, command in (
            ("Report", 300, "classes", lambda x: report(data=x), f"report rows.csv {PAIR}"),
            ("Errors", 300, "classes", lambda x: report(data=x).errors(), f"errors rows.csv {PAIR}"),
            (
                "Page",
                300,
                "classes",
                lambda x: report(data=x).save("a.html"),
                f"report rows.csv {PAIR} -o a.html",
            ),
            (
                "Report at another prevalence",
                30,
                "classes",
                lambda x: report(data=x, positive="Kind 0z", prevalence=0.1),
                f"report rows.csv {PAIR} --positive 'Kind 0z' --prevalence 0.1",
            ),
            (
                "Answers in sentences",
                100,
                "classes",
                lambda x: ff.evaluate("truth", "answer", data=x, match="contains"),
                "report rows.csv --truth truth --pred answer --match contains",
            ),
            (
                "Estimate with a judge",
                300,
                "classes",
                lambda x: ff.estimate("reviewed", "pred", "old", data=x),
                "estimate rows.csv --truth reviewed --pred pred --judge old",
            ),
            (
                "Agreement",
                300,
                "classes",
                lambda x: ff.agreement("truth", "pred", "old", data=x),
                "agreement rows.csv --raters truth,pred,old",
            ),
            (
                "Picture",
                10,
                "classes",
                lambda x: report(data=x).save("a.png"),
                f"report rows.csv {PAIR} -o a.png",
            ),
            (
                "Report",
                100,
                "groups",
                lambda x: report(data=x, by="site"),
                f"report rows.csv {PAIR} --by site",
            ),
            (
                "Daily timeline",
                100,
                "days",
                lambda x: ff.timeline("truth", "pred", data=x, time="seen", every="day"),
                f"timeline rows.csv {PAIR} --time seen --every day",
            ),
        )
    ),
    *(
        Feature(
            "Report with class scores",
            size,
            unit,
            partial(class_scores, grows=unit),
            with_scores,
            "report scores.parquet --score {columns}",
        )
        for size, unit in ((ROWS // 3, "rows"), (30, "classes"))
    ),
    Feature(
        "Compare",
        4,
        "models",
        models,
        lambda x: ff.compare(*x.columns, data=x),
        "compare models.csv --pred {columns}",
    ),
    Feature("Add clustered results", 50, "parts", shards, sum, "report shards/*"),
    Feature(
        "Plan",
        1000,
        "rows",
        lambda n: round(0.9 + 0.8 / n**0.5, 4),
        lambda x: ff.plan("accuracy >= 0.9", expected=x),
    ),
    Feature("Entities", 2000, "sentences", tagged, lambda x: ff.entities(*x), "entities tags.conll"),
    Feature(
        "Boxes",
        300,
        "images",
        lambda n: write_coco(Path(), n, 7 * n, 100 * n),
        lambda files: ff.boxes(*files),
        "boxes truth.json found.json",
    ),
    Feature(
        "Crowded boxes",
        300,
        "boxes an image",
        lambda n: write_coco(Path(), 20, 20 * n, 20 * n),
        lambda files: ff.boxes(*files),
        "boxes truth.json found.json",
    ),
    Feature("Masks", 4, "images", partial(write_masks, Path()), lambda x: ff.masks(*x), "masks truth pred"),
]


def in_python(feature: Feature, given: Any) -> float:
    """The result is printed, which works out all its figures."""
    start = time.process_time()
    str(feature.call(given))
    return time.process_time() - start


def line(feature: Feature) -> list[str]:
    seconds, commands = [], []
    for size in (feature.size, 10 * feature.size):
        with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings(action="ignore"):
            given = feature.make(size)
            if size == feature.size:
                in_python(feature, given)  # to load modules
            seconds.append(in_python(feature, given))
            if feature.command:
                columns = ",".join(getattr(given, "columns", ())[1:])
                words = shlex.split(feature.command.format(columns=columns))
                words = [str(path) for x in words for path in (Path().glob(x) if "*" in x else [x])]
                commands.append(run(["-m", "fourfold", *words], statuses=(0, 1, 3)))
    shown = [*(duration(x.cpu) for x in commands), f"{commands[1].megabytes:.0f}"] if commands else [""] * 3
    growth = f"{seconds[1] / seconds[0]:.1f}"
    return [feature.name, f"{feature.size:,} {feature.unit}", *map(duration, seconds), growth, *shown]


def lines(words: Sequence[str] = ()) -> Iterator[list[str]]:
    for feature in FEATURES:
        if not words or any(word.lower() in f"{feature.name} {feature.unit}".lower() for word in words):
            yield line(feature)


if __name__ == "__main__":
    for cells in lines(sys.argv[1:]):
        print(" | ".join(cells), flush=True)
