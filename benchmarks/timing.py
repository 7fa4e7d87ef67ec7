"""Timing Fourfold and its peers side by side, and writing tables into the docs."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Work = Callable[[], Any]
DOCS = Path(__file__).resolve().parents[1] / "docs"

# A child's peak memory starts from its parent's, so a small process starts the one that is measured.
_LAUNCHER = """
import json, os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
figures = time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss
print("\\n" + json.dumps([os.waitstatus_to_exitcode(status), *figures]), end="")
"""


class Run(NamedTuple):
    """A whole process: its wall time, its CPU time on all cores, its peak resident memory and what it printed."""

    seconds: float
    cpu: float
    megabytes: float
    output: str


def run(arguments: Sequence[str], statuses: Collection[int] = (0,)) -> Run:
    """One Python process. Bytecode is kept, as it is for an installed package."""
    cache = os.environ.get("PYTHONPYCACHEPREFIX") or str(Path(tempfile.gettempdir(), "fourfold-bytecode"))
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *arguments],
        capture_output=True,
        encoding="utf-8",
        env=environment,
    )
    output, _, last = done.stdout.rpartition("\n")
    status, seconds, cpu, memory = json.loads(last)
    if status not in statuses:
        raise RuntimeError(f"{arguments[-8:]} ended with status {status}: {done.stderr}")
    return Run(seconds, cpu, memory / (2**20 if sys.platform == "darwin" else 2**10), output)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def best(work: Work, seconds: float = 0.25) -> tuple[float, Any]:
    """The shortest of as many runs as fit, and the answer. Work that takes over a second is run once."""
    times: list[float] = []
    while sum(times) < seconds or (len(times) < 3 and sum(times) < 1):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def peak(work: Work) -> float:
    """Megabytes allocated by Python and NumPy at the peak, beyond the inputs."""
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / 2**20


def _checked(answer: Any) -> float:
    """A number, or the right answers in a matrix of any library. Working that out is not timed."""
    values = np.asarray(answer, float)
    if values.ndim == 1:  # a flat matrix
        values = values.reshape(round(len(values) ** 0.5), -1)
    return float(values.trace() if values.ndim else values)


def race(
    name: str, ours: Work, peers: Mapping[str, Work], targets: Mapping[str, float] | None = None
) -> Iterator[dict[str, Any]]:
    """A row for each peer with a target, or else one for the fastest peer. Every answer must agree with ours."""
    seconds, answer = best(ours)
    answer = _checked(answer)
    times = {}
    for peer, work in peers.items():
        times[peer], theirs = best(work)
        np.testing.assert_allclose(answer, _checked(theirs), 1e-5, err_msg=f"{name}: {peer}")
    memory = peak(ours)
    for peer, target in (targets or {min(times, key=times.__getitem__): 1}).items():
        yield {
            "work": name,
            "ours": seconds,
            "peer": peer,
            "theirs": times[peer],
            "target": target,
            "memory": memory,
        }


def labels(rows: int, classes: int, seed: int = 0) -> tuple[Any, Any]:
    """Truth, and predictions that are right about four times in five."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=rows)
    return truth, np.where(random.random(rows) < 0.8, truth, random.integers(classes, size=rows))


def publish(
    page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[str]], caption: str = ""
) -> None:
    """Replace what stands between the page's two markers for this table."""
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    path, start, end = DOCS / page, f"<!-- {name} -->", f"<!-- /{name} -->"
    body = "\n\n".join(filter(None, [start, caption, "\n".join(lines), end]))
    text, found = re.subn(f"{start}.*{end}", lambda _: body, path.read_text("utf-8"), flags=re.S)
    if not found:
        raise LookupError(f"{page} has no markers for the table {name!r}")
    path.write_text(text, "utf-8")
