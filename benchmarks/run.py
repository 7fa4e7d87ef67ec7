"""Run Fourfold and its peers side by side, and write the tables of docs/benchmarks.md.

python benchmarks/run.py            everything, in about ten minutes; needs 2 GB of disk
python benchmarks/run.py counting   print one part (counting, analysis or files) and write nothing
"""

from __future__ import annotations

import json
import os
import platform
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

PARTS = ("counting", "analysis", "files")
HEADER = ("Work", "Fourfold", "Peak MB", "Peer", "Its time", "Times faster", "Target")
PEERS = ("numpy", "scikit-learn", "pandas", "polars", "torchmetrics", "rapidstats", "pycm", "fairlearn")


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def line(case: dict[str, Any]) -> list[str]:
    ratio = case["theirs"] / case["ours"]
    memory = "" if case["memory"] is None else f"{case['memory']:.0f}" if case["memory"] >= 1 else "<1"
    target = f"{case['target']:.2g}" if case["target"] < 10 else f"{case['target']:.0f}"
    times = f"{ratio:.1f}" if 1 <= ratio < 20 else f"{ratio:.2f}" if ratio < 1 else f"{ratio:.0f}"
    verdict = target if ratio >= case["target"] else f"{target} (missed)"
    return [
        case["work"],
        duration(case["ours"]),
        memory,
        case["peer"],
        duration(case["theirs"]),
        times,
        verdict,
    ]


def measure(part: str) -> None:
    module = import_module(f"bench_{part}")
    tables = (
        {"targets": module.cases(large=True)}
        if part == "files"
        else {"targets": module.targets(), "others": module.others()}
    )
    for table, cases in tables.items():
        for case in cases:
            print(" | ".join(line(case)), file=sys.stderr, flush=True)
            if os.environ.get("FOURFOLD_BENCH_JSON"):
                print(json.dumps([table, line(case)]))


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = (
        [x.partition(": ")[2] for x in info.read_text().splitlines() if x.startswith("model name")]
        if info.exists()
        else []
    )
    return names[0] if names else platform.processor()


def main() -> None:
    from timing import publish

    rows = []
    for part in PARTS:  # each in its own process, so that one's memory does not weigh on the next
        environment = {**os.environ, "FOURFOLD_BENCH_JSON": "1"}
        done = subprocess.run(
            [sys.executable, __file__, part], env=environment, stdout=subprocess.PIPE, check=True
        )
        rows += map(json.loads, done.stdout.splitlines())
    peers = ", ".join(f"{name} {version(name)}" for name in PEERS)
    machine = f"{os.cpu_count()} cores, {processor()}; Python {platform.python_version()}, {peers}."
    publish("benchmarks.md", "targets", HEADER, [row for table, row in rows if table == "targets"], machine)
    publish("benchmarks.md", "others", HEADER[:-1], [row[:-1] for table, row in rows if table == "others"])


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
