"""The release gate."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..analysis import requirements as gate
from ..analysis.intervals import Estimate, Estimator
from ..analysis.multilabel import MultilabelEstimator, find_multilabel
from ..analysis.requirements import Measured, Outcome, Requirement
from ..analysis.scoring import ScoreEstimator, find_scored
from ..analysis.summary import require_rows
from ..counts import Note
from ..errors import InputError, one_of, quote
from ..labels import Label
from ..metrics.catalogue import Query, find
from ..metrics.compute import class_index
from ..render import records, saved
from ..render.compose.gate import Verdicts, gate_document, junit, reason
from ..render.document import Document
from ..render.voice import Voice
from .curves import Curves
from .loading import load
from .matrix import ConfusionMatrix
from .multilabel import Multilabel
from .shown import Shown

Judged = ConfusionMatrix | Curves | Multilabel


class Check(Shown):
    """The result of `check`. It is true only when it passes, so a test can `assert result, result`."""

    _verdicts: Verdicts
    _shown_names: Mapping[Label, str]

    @property
    def status(self) -> str:
        """ "pass", "fail" or "inconclusive"."""
        return gate.overall_status(self._verdicts.outcomes)

    @property
    def results(self) -> list[dict[str, Any]]:
        """For each requirement: its status, value, one-sided bounds (low, high) and more_rows."""
        return self.to_dict()["requirements"]

    @property
    def more_rows(self) -> int | None:
        """About how many more labelled rows would settle what is inconclusive, if the values stay as they are."""
        return max(
            (outcome.more_rows for outcome in self._verdicts.outcomes if outcome.more_rows), default=None
        )

    def __bool__(self) -> bool:
        return self.status == "pass"

    def to_junit(self, lang: str | None = None) -> str:
        """JUnit XML with a test case for each requirement. `save` writes it for names that end in .xml."""
        return junit(self._verdicts, self._voice(lang))

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        voice, verdicts = self._voice(lang), self._verdicts
        rows = [
            {"requirement": x.requirement.text, "status": x.status, **records.estimate_record(x.estimate)}
            | records.plain(
                {
                    "baseline": x.baseline,
                    "more_rows": x.more_rows,
                    "needed": x.needed,
                    "message": reason(x, verdicts, voice),
                }
            )
            for x in verdicts.outcomes
        ]
        notes = [{"code": note.code, "message": voice.note(note)} for note in verdicts.notes]
        return saved.header("check") | {
            "status": self.status,
            "level": verdicts.level,
            "point": verdicts.point,
            "requirements": rows,
            "notes": notes,
        }

    def _writers(self) -> dict[str, Any]:
        return super()._writers() | {".xml": self.to_junit}

    def _names(self) -> Mapping[Label, str]:
        return self._shown_names

    def _document(self, voice: Voice) -> Document:
        return gate_document(self._verdicts, voice)


def check(
    result: Judged | str | os.PathLike[str],
    *requirements: Any,
    require: Any = (),
    baseline: Judged | str | os.PathLike[str] | None = None,
    margin: float = 0.0,
    level: float = 0.95,
    point: bool = False,
    method: str = "exact",
    lang: str | None = None,
) -> Check:
    """Whether the data shows that a model meets its requirements.

    >>> check(ConfusionMatrix([[90, 10], [1, 36]], rows="truth"), "recall >= 0.95").status
    'inconclusive'

    A requirement passes when its one-sided bound at `level` clears the bar, fails when the bound shows a miss,
    and is otherwise inconclusive; `point=True` judges the value itself. "recall[*] >= 0.8" is for every class.
    With a `baseline` (a result or a saved one), no required metric may drop by more than `margin`; or say so
    yourself, as in "macro_f1 >= baseline - 0.02". `result` is a matrix, a report, curves or a multilabel result.
    """
    one_of("method", method, ("auto", "exact", "wilson"))
    now, before = _opened(result, "check"), None if baseline is None else _opened(baseline, "baseline=")
    if not isinstance(margin, int | float) or not 0 <= margin < float("inf"):
        raise InputError(f"margin= is the drop to allow, such as 0.02, not {quote(margin)}.")
    wanted = [
        each for requirement in gate.parse([*requirements, require]) for each in _each_class(requirement, now)
    ]
    two_sided = gate.two_sided_level(level)

    def measure(held: Judged, name: str) -> Measured:
        return _measure(held, name, two_sided, method)

    if before is not None and not any(requirement.relative for requirement in wanted):
        wanted += _no_drop(wanted, now, margin, measure)
    if not wanted or (before is None and any(requirement.relative for requirement in wanted)):
        raise InputError(
            "Nothing to check against. Pass a requirement such as 'recall >= 0.95', or baseline=."
        )
    notes: list[Note] = []
    same = False
    if isinstance(before, ConfusionMatrix) and isinstance(now, ConfusionMatrix):
        if now.positive is not None and now.positive in before.labels:
            before = before.with_positive(now.positive)
        same = before.cells == now.cells
    if before is not None:
        notes += [Note("same_as_baseline", {})] if same else _class_differences(now, before)
    outcomes: list[Outcome] = [
        gate.judge_change(
            x,
            measure(now, x.metric),
            measure(before, x.metric),
            point or (same and not find_scored(x.metric)),
        )
        if x.relative and before is not None
        else gate.judge(x, measure(now, x.metric), two_sided, point)
        for x in wanted
    ]
    held = now._patterns if isinstance(now, Multilabel) else now._counts
    return Check._of(
        _verdicts=Verdicts(outcomes, level, point, held, notes),
        _shown_names=now._names(),
        _lang=now._voice(lang).lang,
        _inputs=(*now._inputs, *(before._inputs if before is not None else ())),
    )


def _opened(given: Any, what: str) -> Judged:
    opened = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(opened, Judged):
        raise InputError(
            f"{what} takes a matrix, a report, curves, a multilabel result or a saved one, not {quote(given)}."
        )
    return opened


def _supports(held: Judged) -> dict[Label, float]:
    """The size of each class that occurs."""
    if isinstance(held, Multilabel):
        sizes = held._estimator.margins.TP + held._estimator.margins.FN
    else:
        sizes = ConfusionMatrix._of(_counts=held._counts).support
    return {label: size for label, size in zip(held.labels, sizes.tolist(), strict=True) if size}


def _each_class(requirement: Requirement, held: Judged) -> Iterator[Requirement]:
    if not requirement.metric.endswith("[*]") or "*" in held.labels:
        yield requirement
    else:
        yield from (
            requirement._replace(metric=f"{requirement.metric[:-3]}[{label}]") for label in _supports(held)
        )


def _no_drop(
    wanted: Sequence[Requirement], now: Judged, margin: float, measure: Any
) -> Iterator[Requirement]:
    defaults = (
        ["roc_auc"]
        if isinstance(now, Curves)
        else ["accuracy" if isinstance(now, ConfusionMatrix) else "exact_match", "macro_f1"]
    )
    for name, at_least in ({x.metric: x.at_least for x in wanted} or dict.fromkeys(defaults, True)).items():
        better = measure(now, name).better
        rising = at_least if better is None else better == "higher"
        yield Requirement(name, ">=" if rising else "<=", -margin if rising else margin, relative=True)


def _class_differences(now: Judged, before: Judged) -> list[Note]:
    ours, theirs = _supports(now), _supports(before)
    changed = [
        label
        for label in {**ours, **theirs}
        if abs(ours.get(label, 0) - theirs.get(label, 0)) > 1e-9 * ours.get(label, 1)
    ]
    if not changed:
        return []
    from ..render.voice import amount

    first = {
        "label": changed[0],
        "now": amount(ours.get(changed[0], 0)),
        "before": amount(theirs.get(changed[0], 0)),
    }
    return [Note("other_class_counts", {**first, "classes": len(changed)})]


def _measure(held: Judged, name: str, level: float, method: str) -> Measured:
    if isinstance(held, Multilabel):
        many, query = MultilabelEstimator(held._patterns, level, method), find_multilabel(name)
        if one := many.single(query):
            return _of_matrix(*one)
        assert isinstance(query, Query)
        return Measured(
            many.estimates([query])[0], held._patterns.rows, query.metric.range, query.metric.better
        )
    require_rows(held._counts)
    scores = getattr(held, "_scores", None)
    scored = held._query(name, None, None) if isinstance(held, Curves) else find_scored(name)
    if scores and scored:
        return Measured(
            ScoreEstimator(scores, held._counts, level).estimate(scored),
            held._counts.rows,
            scored.range,
            scored.better,
        )
    return _of_matrix(Estimator(held._counts, level, method), find(name))


def _of_matrix(estimator: Estimator, query: Query) -> Measured:
    estimate: Estimate = estimator.estimate(query)
    trials = estimator.share_of(query, class_index(query, estimator.counts))
    return Measured(estimate, estimator.counts.rows, query.metric.range, query.metric.better, trials)
