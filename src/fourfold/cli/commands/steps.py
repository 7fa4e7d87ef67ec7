"""Steps that several commands take between reading and printing."""

from pathlib import PurePath
from typing import Any

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Many, Text, numbers, scores
from ..inputs import Inputs


def file_names(paths: list[str]) -> list[str]:
    """Names for the models in these files: without folder and ending, where that keeps them apart."""
    stems = [PurePath(path).stem for path in paths]
    return stems if len(set(stems)) == len(paths) else paths


def as_matrix(result: Any, what: str) -> Any:
    """The result, which `what` needs to be a matrix."""
    if not isinstance(result, ff.ConfusionMatrix):
        raise InputError(f"{what} needs a matrix, and this saved result is not one.")
    return result


def at_prevalence(result: Any, prevalence: Text) -> Any:
    """The result reweighted to --prevalence, if that was given."""
    if prevalence is None:
        return result
    return as_matrix(result, "--prevalence").report().report(prevalence=numbers(prevalence, "prevalence"))


def read_curves(inputs: Inputs, score: Many, **settings: Any) -> Any:
    """The curves of the rows' scores, or those that a saved result holds."""
    if not inputs.counted(score=score, **settings):
        return ff.curves(inputs.truth, scores(score), **settings, **inputs.shared())
    result = inputs.result()
    if not isinstance(result, ff.Curves | ff.Report) or not result.counts.scores:
        raise InputError("This input has counts but no scores. Pass a file of rows with --score.")
    return result if isinstance(result, ff.Curves) else result.curves
