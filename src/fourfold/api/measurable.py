"""The protocol by which a result goes through `check`, `plan` and an unpaired `compare`."""

from __future__ import annotations

import os
from typing import Any, Protocol, runtime_checkable

from ..analysis.gate.evidence import Evidence
from ..core.errors import InputError, quote
from ..core.meta import Meta
from .load import load
from .result import Result


@runtime_checkable
class Measurable(Protocol):
    """A result that can give any of its metrics with an interval."""

    @property
    def lang(self) -> str: ...

    @property
    def meta(self) -> Meta: ...

    def evidence(self, level: float, method: str) -> Evidence:
        """Its measurements, with two-sided intervals at `level`. `method` is as for an estimator."""


def opened(given: Any, what: str) -> Measurable:
    """The result that was given, or the one saved under that name."""
    result = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(result, Measurable):
        found = f"a result of the type {type(given).__name__}" if isinstance(given, Result) else quote(given)
        raise InputError(
            f"{what} takes a result that has metrics, such as a report or a comparison, not {found}."
        )
    return result
