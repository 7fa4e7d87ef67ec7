"""The search for weak slices beside pysubgroup and sliceline: CPU time, overlap with a planted slice, false alarms.

python benchmarks/bench_slices.py    rewrites the table of docs/slices-method.md, in about five minutes
"""

from __future__ import annotations

import os
import platform
import time
import warnings
from collections.abc import Callable, Iterator
from importlib.metadata import version

import numpy as np
import pandas as pd
import pysubgroup
from sim_slices import errors_at, overlap, planted, predictions, table
from sliceline.slicefinder import Slicefinder
from timing import peak, publish

import fourfold as ff

NOISE_RUNS = 10
Finder = Callable[[pd.DataFrame, np.ndarray], "np.ndarray | None"]


def with_fourfold(frame: pd.DataFrame, wrong: np.ndarray) -> np.ndarray | None:
    found = ff.slices(*predictions(wrong, np.random.default_rng(0)), features=frame)
    return found[0].mask(frame) if found else None


def with_pysubgroup(frame: pd.DataFrame, wrong: np.ndarray) -> np.ndarray | None:
    data = frame.assign(wrong=wrong)
    space = pysubgroup.create_selectors(data, nbins=10, intervals_only=False, ignore=["wrong"])
    task = pysubgroup.SubgroupDiscoveryTask(
        data,
        pysubgroup.BinaryTarget("wrong", True),
        space,
        pysubgroup.StandardQF(0.5),
        result_set_size=5,
        depth=2,
    )
    searches = pysubgroup.DFS(pysubgroup.BitSetRepresentation).execute(task).to_descriptions()
    return searches[0][1].covers(data) if searches else None


def with_sliceline(frame: pd.DataFrame, wrong: np.ndarray) -> np.ndarray | None:
    """It takes categories only, so numbers are cut at their deciles."""
    codes = frame.apply(
        lambda x: pd.qcut(x, 10, labels=False, duplicates="drop") if x.dtype == float else x.factorize()[0]
    )
    finder = Slicefinder(alpha=0.95, k=1, max_l=2, min_sup=20, verbose=False).fit(codes, wrong.astype(float))
    return finder.transform(codes)[:, 0].astype(bool) if len(finder.top_slices_) else None


FINDERS: dict[str, Finder] = {
    "Fourfold": with_fourfold,
    "pysubgroup": with_pysubgroup,
    "sliceline": with_sliceline,
}


def timed(finder: Finder, frame: pd.DataFrame, wrong: np.ndarray) -> tuple[float, np.ndarray | None]:
    """The least CPU time of up to three runs, and the first slice."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        start = time.process_time()
        mask = finder(frame, wrong)
        times.append(time.process_time() - start)
    return min(times), mask


def rows() -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    noise = table(5000, random)
    alarms = {
        name: np.mean([finder(noise, random.random(5000) < 0.1) is not None for _ in range(NOISE_RUNS)])
        for name, finder in FINDERS.items()
    }
    for size, columns, names in (
        (100_000, 20, FINDERS),
        (1_000_000, 20, ["Fourfold", "pysubgroup"]),
        (100_000, 200, ["Fourfold"]),
    ):
        frame = table(size, random, columns)
        weak = planted(frame, random, "two cuts")
        wrong = errors_at(weak, 3) > random.random(size)
        results = {name: timed(FINDERS[name], frame, wrong) for name in names}
        memory = peak(lambda: with_fourfold(frame, wrong))  # noqa: B023
        for name, (seconds, mask) in results.items():
            ours = name == "Fourfold"
            yield [
                f"{size:,} × {columns}",
                name,
                f"{seconds:.3g} s",
                "" if ours else f"{seconds / results['Fourfold'][0]:.0f}",
                f"{memory:.0f}" if ours else "",
                "none found" if mask is None else f"{overlap(mask, weak):.2f}",
                f"{alarms[name]:.0%}" if size == 100_000 and columns == 20 else "",
            ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    header = (
        "Rows × columns",
        "Tool",
        "CPU time",
        "Times Fourfold's",
        "Peak MB",
        "Overlap",
        "Reports on noise",
    )
    peers = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pysubgroup", "sliceline"))
    caption = f"{os.cpu_count()} cores; Python {platform.python_version()}, {peers}."
    caption += f" Noise: {NOISE_RUNS} runs of 5,000 rows."
    publish("slices-method.md", "timings", header, rows(), caption)
