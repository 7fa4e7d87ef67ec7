"""A finding, in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..core.meta import Note
from ..render.locale import Locale
from ..render.records import finding_records


class Finding(NamedTuple):
    """Something to look into. `code` is stable, `message` is for people, and `facts` has the numbers."""

    code: str
    message: str
    facts: Mapping[str, Any]

    def __str__(self) -> str:
        return self.message


def worded(findings: Sequence[Note], locale: Locale) -> list[Finding]:
    """The findings with their messages in the locale's language."""
    return [Finding(**record) for record in finding_records(findings, locale)]
