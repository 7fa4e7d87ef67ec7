"""The command line: parse, call, print."""

from __future__ import annotations

import os
import sys


def main() -> None:
    # Before NumPy loads: its thread pool costs start-up time and address space, and nothing here needs it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from .running import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
