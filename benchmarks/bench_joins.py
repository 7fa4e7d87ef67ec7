"""Joining two CSV files on an id: whole processes beside a pandas merge and crosstab, with answers compared."""

from __future__ import annotations

import json
import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from timing import run

MAKE = """
import sys, numpy as np, polars as pl
folder, kind, rows = sys.argv[1], sys.argv[2], int(sys.argv[3])
rng = np.random.default_rng(0)
names = pl.Series("airplane automobile bird cat deer dog frog horse ship truck".split())
truth = rng.integers(10, size=rows)
pred = np.where(rng.random(rows) < 0.8, truth, rng.integers(10, size=rows))
number = pl.int_range(rows, eager=True)
ids = {
    "row numbers": lambda: {"id": number},
    "scattered integers": lambda: {"id": rng.permutation(rng.integers(1, 10**11, size=rows).cumsum())},
    "text": lambda: {"id": "img_" + number.cast(pl.String) + ".jpg"},
    "two columns": lambda: {"patient": number // 8, "visit": number % 8},
}[kind]()
pl.DataFrame({**ids, "truth": names.gather(truth)}).write_csv(folder + "/a.csv")
pl.DataFrame({**ids, "pred": names.gather(pred)})[rng.permutation(rows)].write_csv(folder + "/b.csv")
"""
OURS = """
import sys, fourfold
print(fourfold.confusion_matrix(data=sys.argv[1:3], id=sys.argv[3:]).accuracy)
"""
PANDAS = """
import sys, pandas as pd
both = pd.read_csv(sys.argv[1]).merge(pd.read_csv(sys.argv[2]), on=sys.argv[3:], how="left")
table = pd.crosstab(both["truth"], both["pred"]).to_numpy()
print(table.trace() / table.sum())
"""
IDS = {
    "row numbers": ["id"],
    "scattered integers": ["id"],
    "text": ["id"],
    "two columns": ["patient", "visit"],
}


def targets(rows: int = 10_000_000, kinds: Sequence[str] = tuple(IDS)) -> Iterator[dict[str, Any]]:
    """The predictions are shuffled. `target` is the wanted ratio of pandas' CPU time to ours."""
    for kind in kinds:
        with tempfile.TemporaryDirectory() as folder:
            run(["-c", MAKE, folder, kind, str(rows)])
            arguments = [str(Path(folder, "a.csv")), str(Path(folder, "b.csv")), *IDS[kind]]
            turns = [[run(["-c", program, *arguments]) for program in (OURS, PANDAS)] for _ in range(3)]
        ours, theirs = (min(runs, key=lambda x: x.cpu) for runs in zip(*turns, strict=True))
        if not math.isclose(json.loads(ours.output), json.loads(theirs.output), rel_tol=1e-12):
            raise RuntimeError(f"Accuracy {ours.output} differs from pandas' {theirs.output}")
        yield {
            "work": f"Join two CSV files of {rows:,} rows on {kind}, in CPU time",
            "ours": ours.cpu,
            "peer": f"pandas merge + crosstab ({theirs.megabytes:.0f} MB)",
            "theirs": theirs.cpu,
            "target": 2,
            "memory": ours.megabytes,
        }
