"""`fourfold check`."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import fourfold as ff

from ...core.errors import InputError, listing, quote
from ..arguments import Many, Option, Text, given, scores, several
from ..command import STATUS, Done, Task, command
from ..inputs import Inputs, file_or_pairs, relabelled
from .options import OWN, Groups, Level, Model, Point, Prevalence, Require, Score, Threshold
from .steps import as_matrix, at_prevalence, read_curves
from .timeline import Times, read_timeline

_BASELINE = "The old model: its file of the same rows, its column, its name in --model, or a saved .json."


@command(Task.DECIDE)
def check(
    inputs: Inputs,
    groups: Groups,
    times: Times,
    require: Require = None,
    baseline: Annotated[Text, Option(OWN, _BASELINE, "FILE", reads=True)] = None,
    margin: Annotated[float, Option(OWN, "The drop from the baseline to allow (0).", "X")] = 0.0,
    model: Model = None,
    each_group: Annotated[bool, Option(OWN, "Require the same of every group of --by.")] = False,
    point: Point = False,
    level: Level = None,
    method: Annotated[Text, Option(OWN, "The bound of a share: exact (default) or wilson.", "NAME")] = None,
    score: Score = None,
    threshold: Threshold = None,
    prevalence: Prevalence = None,
) -> Done:
    """Whether the model meets your requirements. Exits with 0 on pass, 1 on fail and 3 if the data cannot tell.

    \b
    fourfold check predictions.csv --require "recall[spam] >= 0.95" -o junit.xml
    fourfold check new.csv --baseline old.csv --margin 0.01
    """
    reading = {"threshold": threshold, **groups.options()}
    required, of_scores = _required(require) if score else ([], [])
    if baseline is not None and not _is_saved(baseline):
        if unusable := given(prevalence=prevalence, merge=inputs.merge, **times.options()):
            raise InputError(f"--{next(iter(unusable))} needs a saved report as the baseline, and not rows.")
        result, baseline = _paired(inputs, baseline, model, score, reading), None
    elif model is not None:
        raise InputError("With --model, name the old model as --baseline.")
    elif times.options():
        inputs.refuse_merge()
        followed = given(metric=next(iter(of_scores), None))
        result = read_timeline(inputs, times, {"score": scores(score), **reading}, **followed)
    elif of_scores and of_scores == required and threshold is None and not inputs.merge:
        result = read_curves(inputs, score, **groups.options())  # needs no threshold, so logits will do
    else:
        result = inputs.result(score=scores(score), **reading)
    result = at_prevalence(result, prevalence)
    before = None if baseline is None else _treated_like(result, ff.load(baseline), inputs, prevalence)
    settings = given(require=require, baseline=before, level=level, method=method)
    outcome = ff.check(result, margin=margin, each_group=each_group, point=point, **settings)
    return Done(outcome, STATUS[outcome.status])


def _treated_like(result: Any, baseline: Any, inputs: Inputs, prevalence: Text) -> Any:
    """The saved baseline under the options that changed the result's classes or their shares."""
    from ...read.labels.mappings import is_merged

    if isinstance(baseline, ff.Report):
        with suppress(InputError):  # they are for classes that it has merged already
            baseline = relabelled(baseline, {"names": file_or_pairs(inputs.names, "names")})
        _refuse_ignored_rows(baseline, inputs)
        for name in ("aliases", "merge"):
            parents = file_or_pairs(getattr(inputs, name), name)
            if parents and not is_merged(baseline.meta, parents, inputs.encoding):
                baseline = baseline.merge(parents, encoding=inputs.encoding)
        if inputs.background is not None:
            baseline = relabelled(baseline, {"background": result.meta.background})
    if prevalence is None or baseline.meta.prevalence == result.meta.prevalence:
        return baseline
    return as_matrix(baseline, "--prevalence").report().report(prevalence=result.meta.prevalence)


def _refuse_ignored_rows(baseline: "ff.Report", inputs: Inputs) -> None:
    """Refuse a baseline that counts rows which --ignore leaves out of the result."""
    from ...read.labels.left_out import ignored_labels
    from ...read.options import Options

    counts = baseline.counts
    true = [label for label, rows in zip(counts.labels, counts.class_rows, strict=True) if rows]
    options = Options(ignore=several(inputs.ignore), names=counts.names, match=counts.meta.match)
    if counted := ignored_labels(options, true).intersection(true):
        raise InputError(
            f"The baseline counts the rows of {listing(sorted(counted, key=str))}, which --ignore leaves out of the "
            "new model's. Save it again with the same --ignore, or pass its rows as --baseline."
        )


def _is_saved(baseline: str) -> bool:
    from ...read.opening import is_saved

    return is_saved(baseline) if os.path.lexists(baseline) else baseline == "-"


def _required(require: Many) -> tuple[list[str], list[str]]:
    """The metrics that are required, and those among them that need no threshold."""
    from ...analysis.gate.evidence import is_labelled
    from ...analysis.gate.requirements import parse
    from ...metrics.catalogue import find

    names = [x.metric for x in parse(require or ()) if not is_labelled(x.metric)]
    return names, [name for name in names if find(name).metric.needs_scores]


def _paired(inputs: Inputs, baseline: str, model: Text, score: Many, reading: dict[str, Any]) -> Any:
    """The comparison of the baseline with the new model, row by row."""
    if inputs.counted():
        raise InputError(
            "Counts cannot be paired with a baseline's rows. Save the baseline's report as .json."
        )
    columns = several(score) or several(inputs.pred) or []
    if model is None and os.path.lexists(baseline):
        inputs = replace(inputs, files=[baseline, *inputs.sources])
    elif model is None and len(columns) == 1 and "." not in baseline:
        columns = [baseline, *columns]
    elif model is None:
        raise InputError(
            f"There is no file {quote(baseline, 200)}. For a column as --baseline, name the new model's with --pred."
        )
    metric = "roc_auc" if score and reading["threshold"] is None else ["accuracy", "macro_f1"]
    answers: dict[str, Any] = {"score": columns[0] if model else columns} if score else {}
    found = ff.compare(
        inputs.truth,
        *(() if score else columns),
        **answers,
        model=model,
        metric=metric,
        **reading,
        **inputs.shared(),
    )
    old = found.models[0] if model is None else baseline
    if len(found.models) > 2:
        raise InputError(
            f"A check sets one model against its baseline, and there are {len(found.models)} models."
        )
    return found.pair(old, next(name for name in found.models if name != old))
