"""Where the time goes in the work that is nearest its target or misses it, and what the libraries alone take."""

from __future__ import annotations

import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import bench_files
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet
from bench_matching import hotcoco_matches, write_coco
from timing import Work, best, duration, labels, publish, run

import fourfold as ff
from fourfold.matching.boxes.coco import decoded_pieces
from fourfold.read.files.blocks import blocks
from fourfold.read.files.streams import Source
from fourfold.read.memory import integer_pairs

ROWS = 10_000_000
LABELS = ["truth", "pred"]
READING = "Reading the bytes and checking them as UTF-8"
Steps = dict[str, float]


def process(*arguments: str) -> float:
    return min(bench_files.in_turns(arguments)[0]).seconds


def seconds(work: Work) -> float:
    return best(work, 1)[0]


def once(work: Callable[[Any], Any], given: Any) -> float:
    start = time.perf_counter()
    work(given)
    return time.perf_counter() - start


def parsing(path: str, parse: Callable[[Any], Any]) -> float:
    """The time that the parser takes over the file's blocks, each of which is in memory."""
    return sum(once(parse, pa.BufferReader(block.data)) for block in blocks(Source(path), quoted=False))


def by_arrow(path: str) -> float:
    """Arrow's reader on one core, keeping the labels as codes and counting nothing."""
    if path.endswith(".parquet"):
        file = pa.parquet.ParquetFile(path, read_dictionary=LABELS)
        return seconds(lambda: file.read(LABELS, use_threads=False))
    if path.endswith(".csv"):
        whole = pa.csv.ReadOptions(
            use_threads=False, block_size=1 << 23, column_names=["id", "text", *LABELS, "p"]
        )
        kept = pa.csv.ConvertOptions(check_utf8=False, include_columns=LABELS, auto_dict_encode=True)
        return parsing(path, lambda text: pa.csv.read_csv(text, whole, convert_options=kept))
    schema = pa.schema(dict.fromkeys(LABELS, pa.string()))
    kept = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    parts = pa.json.ReadOptions(use_threads=False, block_size=1 << 19)
    return parsing(
        path, lambda text: [x.dictionary_encode() for x in pa.json.read_json(text, parts, kept).columns]
    )


def file_steps(folder: Path, suffix: str) -> Steps:
    small, large = (str(folder / f"{rows}.{suffix}") for rows in (1000, ROWS))
    for path, rows in ((small, 1000), (large, ROWS)):
        run(["-c", bench_files.MAKE, path, str(rows), "wide"])
    steps = {
        "Polars": process("-c", bench_files.POLARS, large),
        "Polars on 1,000 rows": process("-c", bench_files.POLARS, small),
        "Fourfold": process("-m", "fourfold", large, "--format", "json"),
        "Fourfold on 1,000 rows": process("-m", "fourfold", small, "--format", "json"),
        "Fourfold's counting, once started": seconds(lambda: ff.confusion_matrix(data=large)),
        "Arrow's reader alone, on one core": by_arrow(large),
    }
    if suffix != "parquet":
        steps[READING] = seconds(lambda: deque(Source(large).text(), 0))
    Path(large).unlink()
    return steps


def pair_steps(classes: int = 1000, size: int = 1 << 17) -> Steps:
    """Steps that work block by block are timed on one that is already in the cache."""
    truth, pred = labels(ROWS, classes)
    t, p, times = truth[:size], pred[:size], ROWS / size
    cells, table = (truth * classes + pred)[truth != pred], np.zeros(classes**2, np.uint32)

    def wrong_cells() -> Any:
        wrong = (t != p).nonzero()[0]
        return t.take(wrong) * classes + p.take(wrong)

    with patch.object(integer_pairs, "both", lambda work, *halves, threaded: list(map(work, halves))):
        on_one_core = seconds(lambda: ff.confusion_matrix(truth, pred))
    return {
        "Bare np.bincount": seconds(lambda: np.bincount(truth * classes + pred)),
        "Fourfold": seconds(lambda: ff.confusion_matrix(truth, pred)),
        "Fourfold on one core": on_one_core,
        "Reading both arrays once": seconds(lambda: (truth.max(), pred.max())),
        "Counting the true classes": times * seconds(lambda: np.bincount(t)),
        "Picking out the wrong rows": times * seconds(wrong_cells),
        "Counting those with np.add.at, which holds the interpreter's lock": seconds(
            lambda: np.add.at(table, cells, np.uint32(1))
        ),
        "Listing the occupied cells": seconds(lambda: table.take((table != 0).nonzero()[0])),
    }


def object_steps() -> Steps:
    names = np.array([f"class {at:05}" for at in range(10)])
    sides = [names[side].astype(object) for side in labels(1_000_000, 10)]
    codes = {name: at for at, name in enumerate(names.tolist())}
    return {
        "pd.crosstab": seconds(lambda: pd.crosstab(*sides)),
        "Fourfold": seconds(lambda: ff.confusion_matrix(*sides)),
        "Looking each label up in a dict": seconds(
            lambda: [bytearray(map(codes.get, x.flat)) for x in sides]
        ),
        "pd.factorize in its place": seconds(lambda: list(map(pd.factorize, sides))),
        "Arrow in its place": seconds(lambda: [pa.array(x).dictionary_encode() for x in sides]),
    }


def box_steps(folder: Path) -> Steps:
    files = write_coco(folder)
    text = list(Source(files[1]).text())
    return {
        "hotcoco, at one IoU": seconds(lambda: hotcoco_matches(*files)),
        "Fourfold": seconds(lambda: str(ff.boxes(*files))),
        "Reading the files and matching": seconds(lambda: ff.boxes(*files)),
        "Of that, msgspec decoding the detections": seconds(lambda: deque(decoded_pieces(text), 0)),
        "Intervals and printing": min(once(str, ff.boxes(*files)) for _ in range(3)),
    }


def lines(steps: Steps) -> Iterator[tuple[str, str]]:
    return ((step, duration(taken)) for step, taken in steps.items())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        files = [file_steps(Path(name), suffix) for suffix in ("csv", "parquet", "jsonl")]
        rows = [(step, *(duration(own[step]) if step in own else "" for own in files)) for step in files[0]]
        publish("benchmarks.md", "file steps", ("Step", "CSV", "Parquet", "JSON Lines"), rows)
        boxes = box_steps(Path(name))
    for kind, steps in {"box": boxes, "pair": pair_steps(), "object": object_steps()}.items():
        publish("benchmarks.md", f"{kind} steps", ("Step", "Time"), lines(steps))


if __name__ == "__main__":
    main()
