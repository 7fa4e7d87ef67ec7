"""The findings about a matrix, such as swapped labels or a weak class, most serious first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ...core.counts import Counts
from ...core.keys import CLUSTER, TRUTH
from ...core.labels import Label, first_alike, look, maybe_missing
from ...core.mass import Array
from ...core.meta import Note
from ...metrics.catalogue import find
from ...metrics.cells import Cells
from ...metrics.compute import evaluate, per_class
from ..intervals.matrix import Estimator
from .skill import Skill
from .swapped_labels import accuracy_after, better_names

RANKED = (
    "labelled_unevenly",
    "labelled_rows_only",
    "weighted_to_all_rows",
    "misplaced_boxes",
    "void_class",
    "inverted_scores",
    "misbound_scores",
    "scores_disagree",
    "flipped_labels",
    "shifted_labels",
    "renamed_labels",
    "look_alike_labels",
    "look_alike_tags",
    "maybe_missing",
    "hard_labels",
    "chance_level",
    "chance_scores",
    "chance_labels",
    "no_better_than_majority",
    "not_clearly_better",
    "poor_threshold",
    "missing_predictions",
    "never_predicted",
    "weak_minority",
    "weak_class",
    "group_gap",
    "one_class",
    "never_true",
    "absent_class",
    "averages_differ",
    "few_rows",
    "few_clusters",
)
FEW_ROWS = 10


def ranked(findings: Iterable[Note]) -> list[Note]:
    """Most serious first. A code that is not in `RANKED` stands with the findings about groups."""
    return sorted(findings, key=lambda x: RANKED.index(x.code if x.code in RANKED else "group_gap"))


def findings(estimator: Estimator, skill: Skill) -> list[Note]:
    """Every finding about the estimator's matrix. A healthy model has none."""
    counts, cells = estimator.counts, estimator.cells
    accuracy = float(evaluate(find("accuracy" if counts.counts_negatives else "micro_recall"), cells))
    found = [
        *_look_alikes(counts, accuracy),
        *_missing_answers(counts, cells),
        *_one_sided_classes(counts, cells),
    ]
    misnamed = list(_renaming(counts, cells, accuracy)) if counts.counts_negatives else []
    if np.count_nonzero(cells.support) > 1 and not misnamed and counts.counts_negatives:
        found += _skill(counts, cells, skill, accuracy)
    return ranked(
        [
            *counts.meta.sampling,
            *misnamed,
            *found,
            *_weak_classes(estimator, accuracy),
            *_small_sample(counts, cells, estimator.effective_clusters),
        ]
    )


def _naming(counts: Counts, indexes: Any, size: Array | None = None) -> dict[str, Any]:
    """Facts that name some classes, the largest by `size` first."""
    indexes = np.asarray(indexes)
    if size is not None:
        indexes = indexes[np.argsort(-size[indexes], kind="stable")]
    return {"labels": [counts.labels[index] for index in indexes[:20]], "classes": len(indexes)}


def _renaming(counts: Counts, cells: Cells, accuracy: float) -> Iterator[Note]:
    renamed = better_names(counts, cells)
    pairs = [(counts.labels[pred], counts.labels[truth]) for pred, truth in sorted(renamed.items())]
    if all(look(pred) == look(truth) for pred, truth in pairs):
        return
    facts = {"accuracy": accuracy, "after": accuracy_after(counts, renamed)}
    shifts = {None if isinstance(p, str) or isinstance(t, str) else p - t for p, t in pairs}
    if len(pairs) == 2 and pairs[0] == pairs[1][::-1]:
        yield Note("flipped_labels", {**facts, "label": pairs[0][0], "other": pairs[0][1]})
    elif len(pairs) > 1 and len(shifts) == 1 and None not in shifts:
        yield Note("shifted_labels", {**facts, "shift": f"{shifts.pop():+d}"})
    else:
        yield Note(
            "renamed_labels", {**facts, "moves": [list(pair) for pair in pairs[:20]], "classes": len(pairs)}
        )


def look_alike_facts(labels: Sequence[Label]) -> dict[str, Any]:
    """Facts that name the pairs of labels that differ only in spelling. Empty where there are none."""
    alike = first_alike(labels) if any(isinstance(label, str) for label in labels) else ()
    twins = [[labels[first], labels[at]] for at, first in enumerate(alike) if first != at]
    return {"twins": twins[:20], "classes": len(twins)} if twins else {}


def _look_alikes(counts: Counts, accuracy: float) -> Iterator[Note]:
    if facts := look_alike_facts(counts.labels):
        move = np.array([*first_alike(counts.labels), counts.k])
        after = float(counts.amount[move[counts.truth] == move[counts.pred]].sum() / counts.n)
        yield Note("look_alike_labels", {**facts, "accuracy": accuracy, "after": after})


def _missing_answers(counts: Counts, cells: Cells) -> Iterator[Note]:
    """Missing predictions, and labels such as "NA" that may stand for missing ones."""
    if counts.unanswered:
        answered = counts.n - float(cells.columns[-1])
        facts = {"rows": counts.unanswered, "share": float(cells.columns[-1] / cells.n)}
        yield Note(
            "missing_predictions",
            {**facts, "after": float(cells.margins.TP.sum() / answered) if answered > 0 else np.nan},
        )
    words = [counts.labels.index(label) for label in maybe_missing(counts.labels)]
    rows = (
        int(counts.mass.rows[np.isin(counts.truth, words) | np.isin(counts.pred, words)].sum())
        if words
        else 0
    )
    if rows:
        yield Note("maybe_missing", {**_naming(counts, words), "rows": rows})


def _one_sided_classes(counts: Counts, cells: Cells) -> Iterator[Note]:
    """Classes that one side lacks, and what that does to averages."""
    real = np.arange(counts.k) != counts.background_index
    true, predicted = (cells.support > 0) | ~real, (cells.predicted > 0) | ~real
    if len(unseen := np.flatnonzero(true & ~predicted)):
        rows = int(counts.mass.rows[~predicted[counts.truth]].sum())
        yield Note("never_predicted", {**_naming(counts, unseen, cells.support), "rows": rows})
    if len(invented := np.flatnonzero(predicted & ~true)):
        rows = int(counts.mass.rows[np.isin(counts.pred, invented)].sum())
        yield Note("never_true", {**_naming(counts, invented, cells.predicted), "rows": rows})
    if len(cells.classes) == 1 and real.all():
        yield Note("one_class", {"label": counts.labels[cells.classes[0]]})
    elif len(absent := np.flatnonzero(~true & ~predicted)):
        yield Note("absent_class", _naming(counts, absent))
    theirs = np.arange(counts.k) if counts.ordered else np.flatnonzero(true | predicted)
    if len(theirs) > len(cells.classes) and real.all():
        ours = float(evaluate(find("macro_f1"), cells))
        other = float(np.nan_to_num(per_class(find("f1"), cells.margins.take(theirs))).mean())
        if not np.isclose(ours, other):
            sizes = {"classes": len(cells.classes), "their_classes": len(theirs)}
            yield Note("averages_differ", {"value": ours, "theirs": other, **sizes})


def _skill(counts: Counts, cells: Cells, skill: Skill, accuracy: float) -> Iterator[Note]:
    if skill.guessing and counts.rows >= 20 and np.count_nonzero(cells.predicted) > 1:
        yield Note("chance_level", {"accuracy": accuracy, "balanced": skill.balanced, "chance": skill.chance})
    largest = int(cells.support.argmax())
    facts = {
        "accuracy": accuracy,
        "baseline": float(cells.support[largest] / cells.n),
        "label": counts.labels[largest],
        "beats_guessing": skill.beats_guessing,
    }
    if skill.against_majority == "below":
        yield Note("no_better_than_majority", facts)
    elif skill.against_majority == "near" and counts.rows >= 30:
        yield Note("not_clearly_better", facts)


def _weak_classes(estimator: Estimator, accuracy: float) -> Iterator[Note]:
    """Small classes well below the accuracy, and classes of any size that are mostly missed."""
    counts, cells = estimator.counts, estimator.cells
    judged = (cells.support > 0) & (cells.predicted > 0) & (np.arange(counts.k) != counts.background_index)
    if accuracy < 0.6 or not counts.counts_negatives or not judged.any():
        return
    # Among many classes some look weak by luck, so the limit allows for their number.
    recall, _, at_best = Estimator(counts, 1 - 0.2 / judged.sum()).by_class(find("recall"))
    small = judged & (cells.support <= cells.support.max() / 2)
    for code, weak in (
        ("weak_minority", small & (recall <= min(accuracy - 0.2, 0.65)) & (at_best < accuracy - 0.05)),
        ("weak_class", judged & ~small & (recall <= accuracy / 2) & (at_best < 0.5)),
    ):
        if len(at := np.flatnonzero(weak)):
            worst = int(at[recall[at].argmin()])
            facts = {"label": counts.labels[worst], "recall": float(recall[worst]), "accuracy": accuracy}
            yield Note(
                code,
                {**facts, "share": float(cells.support[worst] / cells.n), **_naming(counts, at, -recall)},
            )


def _small_sample(counts: Counts, cells: Cells, clusters: float | None) -> Iterator[Note]:
    rows = counts.class_rows
    if counts.clusters is not None:  # a cluster's rows of one class may all be copies
        rows = np.bincount(counts.clusters.project([CLUSTER, TRUTH]).codes(TRUTH), minlength=counts.k)
    if len(few := cells.classes[rows[cells.classes] < FEW_ROWS]):
        facts = {"least": FEW_ROWS, "rows": int(rows[few].min()), "clustered": counts.clusters is not None}
        yield Note("few_rows", {**_naming(counts, few, -rows), **facts})
    if clusters is not None and round(clusters) < FEW_ROWS:
        yield Note("few_clusters", {"clusters": round(clusters), "least": FEW_ROWS})
