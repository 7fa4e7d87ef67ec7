"""Opening saved results."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..core.errors import InputError, quote
from ..core.meta import Meta, Note
from ..metrics.catalogue import find
from ..read.counting import absolute
from ..read.opening import is_file, read_bytes
from ..render.locale import Locale
from ..render.sections.matrix import provenance
from ..stats.levels import check_level
from ..storage.counts import read_counts
from ..storage.estimate import read_estimator
from ..storage.fields import need
from ..storage.header import parse
from ..storage.patterns import read_patterns
from .curves.result import Curves
from .estimate.result import Estimation
from .matrix import ConfusionMatrix
from .multilabel import Multilabel
from .report import Report
from .result import language
from .sections import SECTIONS
from .sections.base import Settings
from .timeline import Timeline

_LOADED = ("report", "threshold", "curves", "multilabel", "timeline", "estimate")


def load(path: str | os.PathLike[str]) -> Any:
    """Open a saved result. Loaded results add up: `sum(ff.load(path) for path in shards)`.

    Args:
        path: A .json file that `save` wrote.

    Returns:
        A `Report` (which is also its matrix), or the `Curves`, `Multilabel`, `Timeline` or `Estimation` that was saved.
    """
    if not is_file(path):
        raise InputError(f"load takes the name of a saved .json file, not {quote(path)}.")
    name = quote(str(path), 200)
    record = parse(read_bytes(path), name)
    kind = record.get("kind", "report")
    if kind not in _LOADED:
        raise InputError(
            f"{name} is of the kind {quote(kind)}, which holds figures, not counts, so read it as plain JSON. "
            "To reopen a result, save its report."
        )
    try:
        return _rebuild(record, kind, absolute(path))
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        problem = (
            f"{quote(error.args[0])} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        )
        raise InputError(f"{name} is damaged: {problem}. Save it again from the data.") from None


def _rebuild(
    record: Mapping[str, Any], kind: str, paths: frozenset[str]
) -> Report | Curves | Multilabel | Timeline | Estimation:
    lang, level = language(record.get("lang")), check_level(record.get("level", 0.95))
    if kind == "multilabel":
        patterns = read_patterns(record, paths)
        _check_words(patterns.meta)
        return Multilabel((patterns,), level, lang=lang)
    if kind == "estimate":
        estimator = read_estimator(record, paths)
        _check_words(estimator.table.meta)
        return Estimation(estimator, tuple(map(find, record["asked"])), lang=lang).checked()
    whole = ConfusionMatrix(read_counts(record, paths), lang=lang)
    _check_words(whole.meta)
    if kind == "curves":
        need(whole.counts.scores, "the scores are missing")
        return Curves(whole, level, lang=lang)
    settings = Settings.checked(record.get("asked", ()), level, record.get("method", "auto"))
    if kind == "timeline":
        return Timeline((whole.counts,), settings, lang=lang).checked()
    whole, settings = _answerable(whole, settings, lang)
    attached = tuple(section for own in SECTIONS if (section := own.restore(record)))
    return Report(whole, settings, attached=attached, lang=lang).checked()


def _answerable(whole: ConfusionMatrix, settings: Settings, lang: str) -> tuple[ConfusionMatrix, Settings]:
    """Format 1 allowed ordinal metrics of unordered classes, and tests under clusters. It opens with a note."""
    counts, queries = whole.counts, {name: find(name) for name in settings.metrics}
    if counts.alphabetical and any(query.metric.ordinal for query in queries.values()):
        notes = (*counts.meta.notes, Note("saved_order", {}))
        counts = counts.with_meta(listed=counts.labels, ordered=True, notes=notes)
    clustered = counts.clusters is not None
    if tests := [name for name, query in queries.items() if clustered and query.metric.independent_rows]:
        counts = counts.with_meta(
            notes=(*counts.meta.notes, Note("saved_tests", {"names": ", ".join(tests)}))
        )
        settings = settings._replace(metrics=tuple(name for name in settings.metrics if name not in tests))
    return whole if counts is whole.counts else ConfusionMatrix(counts, lang=lang), settings


def _check_words(meta: Meta) -> None:
    """Refuse a file with an unknown note now, and not when the result is first printed."""
    list(provenance(meta.left_out, meta.notes, Locale(names=meta.names)))
