"""The models of a comparison: what each kind offers, and models on the same rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from ...core.account import respelt_rows
from ...core.counts import Counts, require_rows
from ...core.errors import InputError, quote
from ...core.keys import CLUSTER, TRUTH, GroupName, Key, KeyColumn
from ...core.mass import Array, collapse
from ...core.meta import Decision, Meta, Note
from ...core.ranking import Ranking, in_precision
from ...core.scores import Scores
from ...core.table import CountTable
from ...metrics.catalogue import Query, find
from ...metrics.compute import positive_index, value
from ...stats.paired import mcnemar, tango
from ..estimate.weighting import weighted_by_score_keys
from ..gate.evidence import Evidence, Measured, WithBaseline, is_labelled
from ..gate.measurements import MatrixEvidence, ScoreEvidence
from ..intervals.estimator import Estimate
from ..intervals.paired import Change, Rows, paired_change
from ..intervals.paired_scores import paired_scores
from ..matrix.findings import look_alike_facts

Pair = tuple[int, int]


class Models:
    """Models under one set of classes.

    Attributes:
        names: The models' names. The methods take indexes into it.
        counts: The true classes, with the notes on how the rows were counted.
        pairing: What the models are paired by, if anything.
        allows_for: Which of "weights" and "clusters" the rows have, and so a paired test allows for.
    """

    names: tuple[str, ...]
    counts: Counts
    pairing: Literal["rows", "clusters"] | None
    group_columns: tuple[str, ...] = ()
    allows_for: tuple[str, ...] = ()

    @property
    def meta(self) -> Meta:
        return self.counts.meta

    def evidence(self, model: int, level: float, method: str) -> Evidence:
        """One model by itself."""
        raise NotImplementedError

    def usual_name(self, metric: str) -> str:
        return find(metric).name

    def change(self, pair: Pair, metric: str, level: float, method: str) -> Change:
        """The second model less the first."""
        raise NotImplementedError

    def gain(self, pair: Pair, metric: str, level: float, method: str) -> float:
        """The value of `change` alone, which a subclass may give without the interval."""
        return self.change(pair, metric, level, method)[0].value

    def rows(self, pair: Pair) -> Rows | None:
        """The two models' answers side by side, where those are known row by row."""
        return None

    def same_answers(self, pair: Pair) -> bool:
        raise NotImplementedError

    def groups(self) -> Mapping[GroupName, Models]:
        return {}

    def against(self, pair: Pair, level: float, method: str) -> Evidence:
        """The second model, with the first as its baseline."""
        return PairedEvidence(self, pair, level, method, self.same_answers(pair))


class SameRows(Models):
    """Models on the rows of one table, whose answers are its "pred" keys and whose scores are its "score" keys."""

    pairing = "rows"

    def __init__(self, table: CountTable) -> None:
        self.table, self._counted = table, table.counted()
        self._answers, self._scores = table.keys("pred"), table.keys("score")
        self.names, self.group_columns = table.names("pred") or table.names("score"), table.names("group")
        design = {"weights": table.mass.weight is not None, "clusters": CLUSTER in table.columns}
        self.allows_for = tuple(name for name, present in design.items() if present)
        self._matrices: dict[int, Counts] = {}
        self._rows: dict[Pair, Rows] = {}

    @classmethod
    def of(cls, table: CountTable, threshold: float | None = None) -> SameRows:
        """The models of a table, whose scores are checked and, with a `threshold`, turned into predictions."""
        models = cls(table)
        if not len(models._counted):
            require_rows(models.counts)
        if not models._scores:
            return models
        for key in models._scores:
            if not np.isfinite(models._counted.columns[key].decode()).all():
                raise InputError(
                    f"The scores of {quote(key.name)} have empty or infinite values. Fix or drop those rows."
                )
        table = table.with_meta(positive=table.meta.labels[positive_index(models.counts, "A score")])
        table = weighted_by_score_keys(table)
        return cls(table if threshold is None else _with_answers(table, threshold))

    @property
    def meta(self) -> Meta:
        return self.table.meta

    @cached_property
    def counts(self) -> Counts:  # type: ignore[override]
        truth = self._matrix_of(TRUTH)
        notes = [*truth.meta.notes]
        for model, key in enumerate(self._answers):
            if unanswered := self._matrix(model).unanswered:
                notes.append(Note("model_unanswered", {"model": key.name, "rows": unanswered}))
            notes += [
                Note("model_respelt", {"model": key.name, **x.facts}) for x in respelt_rows(self.table, key)
            ]
        if facts := look_alike_facts(self.meta.labels):
            notes.append(Note("look_alikes", facts))
        return Counts(truth.truth, truth.pred, truth.mass, truth.meta._replace(notes=tuple(notes)))

    def _matrix_of(self, key: Key) -> Counts:
        return Counts.of(self.table.drop(self._scores), pred=key)

    def _matrix(self, model: int) -> Counts:
        if model not in self._matrices:
            self._matrices[model] = self._matrix_of(self._answers[model] if self._answers else TRUTH)
        return self._matrices[model]

    @cached_property
    def _clusters(self) -> dict[str, Array]:
        rows = self._counted
        return {"cluster": rows.columns[CLUSTER].decode()} if CLUSTER in rows.columns else {}

    @cached_property
    def _is_positive(self) -> Array:
        return self._counted.codes(TRUTH) == self.meta.labels.index(self.meta.positive)

    def _score(self, model: int) -> Array:
        return self._counted.columns[self._scores[model]].decode()

    def evidence(self, model: int, level: float, method: str) -> Evidence:
        counts = self._matrix(model)
        if self._scores:
            assert self.meta.positive is not None
            ranking = Ranking.of(self._score(model), self._is_positive, self._counted.mass, self._clusters)
            counts = replace(counts, scores=Scores({self.meta.positive: ranking}))
        return (MatrixEvidence if self._answers else ScoreEvidence)(counts, level, method)

    def change(self, pair: Pair, metric: str, level: float, method: str) -> Change:
        query = comparable(metric)
        if query.metric.needs_scores and self._scores:
            scores, mass = [self._score(model) for model in pair], self._counted.mass
            return paired_scores(
                self._is_positive, scores, mass, self._clusters, self._matrix(pair[0]), query, level, method
            )
        if (rows := self.rows(pair)) is None:
            raise InputError(
                f"{query.name} needs predictions. Compare scores on roc_auc, or pass threshold=."
            )
        if query.name == "accuracy" and rows.cluster is None and rows.mass.weight is None:
            return _accuracy_change(rows, level, method == "exact")
        return paired_change(rows, [self._matrix(model) for model in pair], query, level, method)

    def gain(self, pair: Pair, metric: str, level: float, method: str) -> float:
        if (query := comparable(metric)).metric.needs_scores or not self._answers:
            return super().gain(pair, metric, level, method)
        return value(query, self._matrix(pair[1])) - value(query, self._matrix(pair[0]))

    def rows(self, pair: Pair) -> Rows | None:
        if self._answers and pair not in self._rows:
            # Only the latest is kept, as many pairs would fill the memory.
            self._rows = {pair: self._side_by_side(pair)}
        return self._rows.get(pair)

    def _side_by_side(self, pair: Pair) -> Rows:
        table, k = self._counted, len(self.meta.labels)
        keys, sizes = [TRUTH, *(self._answers[model] for model in pair)], [k, k + 1, k + 1]
        if self._clusters:
            keys, sizes = [*keys, CLUSTER], [*sizes, len(table.columns[CLUSTER].values)]
        (truth, first, second, *cluster), mass = collapse(
            [table.codes(key) for key in keys], sizes, table.mass
        )
        return Rows(
            truth, first, second, mass, np.unique(cluster[0], return_inverse=True)[1] if cluster else None
        )

    def same_answers(self, pair: Pair) -> bool:
        first, second = (
            self._score(x) if self._scores else self._counted.codes(self._answers[x]) for x in pair
        )
        return np.array_equal(first, second)

    def groups(self) -> Mapping[GroupName, Models]:
        if not self.group_columns:
            return {}
        parts = self.table.with_meta(positive=self._matrix(0).positive_label).split()
        return {name: SameRows(part) for name, part in parts.items() if len(part.counted())}


def _accuracy_change(rows: Rows, level: float, exact: bool) -> Change:
    """What `paired_change` gives for the accuracy of plain rows, at a third of the cost: it needs no matrices."""
    moves = (rows.second == rows.truth).astype(int) - (rows.first == rows.truth)
    broken, same, fixed = np.bincount(moves + 1, rows.mass.rows, 3).tolist()
    n = broken + same + fixed
    estimate = Estimate((fixed - broken) / n, *tango(fixed, broken, n, level))
    return Change(estimate, float(mcnemar(fixed, broken, exact)), "exact" if exact else "mid_p")


def _with_answers(table: CountTable, threshold: float) -> CountTable:
    """The table with each model's answers: positive from the threshold up, and else the rest."""
    positive = table.meta.positive
    answers = next(x for x in table.meta.labels if x != positive), positive
    columns = dict(table.columns)
    for key in table.keys("score"):
        scores = columns[key].decode()
        columns[Key("pred", key.name)] = KeyColumn(
            answers, (scores >= in_precision(threshold, scores)).astype(int)
        )
    return CountTable(columns, table.mass, table.meta._replace(decision=Decision(threshold))).with_classes()


def comparable(metric: str) -> Query:
    """The metric of this name, unless it has no interval."""
    query = find(metric)
    if not query.metric.estimate:
        raise InputError(f"{query.name} is a count or a test statistic, so it has no interval to compare by.")
    return query


class PairedEvidence(WithBaseline):
    """The second of two paired models, with its change from the first."""

    def __init__(self, models: Models, pair: Pair, level: float, method: str, unchanged: bool) -> None:
        before, now = (models.evidence(model, level, method) for model in pair)
        super().__init__(now, before, unchanged)
        self.models, self.pair, self.level, self.method = models, pair, level, method
        first, second = (models.names[model] for model in pair)
        self.notes = [Note("paired_baseline", {"first": first, "second": second})]
        self.notes += [Note("same_answers", {})] * unchanged
        if isinstance(old := self.before.counted, Counts) and old.unanswered:  # which lowers the baseline
            self.notes += [Note("model_unanswered", {"model": first, "rows": old.unanswered})]

    def change(self, name: str) -> Measured:
        """The paired change. For a count, or where some rows are unrepresented, it is the plain difference."""
        before = self.before.measure(name)
        if is_labelled(name) or self.counted.meta.unrepresented or not find(name).metric.estimate:
            change = Estimate(*[self.now.measure(name).estimate.value - before.estimate.value] * 3)
        else:
            change = self.models.change(self.pair, name, self.level, self.method).estimate
        return before._replace(estimate=change, trials=None, baseline=before.estimate.value)

    def groups(self) -> Mapping[GroupName, Evidence]:
        evidence = partial(PairedEvidence, pair=self.pair, level=self.level, method=self.method)
        return {name: evidence(part, unchanged=self.unchanged) for name, part in self.models.groups().items()}
