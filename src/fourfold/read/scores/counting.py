"""Truth and scores, from any source, to sorted scores and the matrix of the predictions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core import labels as rules
from ...core.counts import Counts, require_rows
from ...core.errors import InputError, listing, quote
from ...core.keys import PRED, TRUTH, Key, KeyColumn, group_digests
from ...core.labels import Label
from ...core.meta import Decision
from ...core.table import CountTable
from ..counting import as_entries, summed, tally_keys
from ..key_reader import KeyReader
from .columns import ScoreColumns
from .reader import ScoreReader, raw_group_digests


def count_scored(reader: KeyReader, columns: ScoreColumns) -> Counts:
    """The counts with their scores. Where `PRED` is not among the keys, the scores make the predictions."""
    given, options = PRED in reader.keys, reader.options
    if given and columns.chosen_threshold is not None:
        raise InputError("threshold= makes predictions from scores, but pred is given too. Leave one out.")
    if options.match == "contains" and options.missing == "drop":
        raise InputError(
            'With score=, match="contains" cannot drop the answers that name no class. Leave out missing=.'
        )
    scored = ScoreReader(reader, columns)
    total = reader.run(lambda: tally_keys(scored.batches(), [*reader.keys, Key("decision")]))
    *keys, decisions = total.keys
    raw = dict(zip(reader.keys, keys, strict=True))
    table = as_entries(raw, total.mass, reader)
    counted = table.counted()
    if not len(counted):
        require_rows(Counts.of(table, pred=TRUTH))
    true = [table.meta.labels[at] for at in sorted(set(counted.codes(TRUTH).tolist()))]
    table, classes = (
        _with_columns(table, true, columns)
        if columns.binding
        else _with_positive(table, true, columns, given)
    )
    table = _with_own_names(table, classes)
    if not given:
        labels: dict[object, Label] = dict(enumerate(decided_labels(table, classes, columns)))
        answers = KeyColumn.of([*map(labels.get, decisions.values.tolist()), None], decisions.codes)
        default = columns.chosen_threshold is None and not columns.binding
        table = replace(table, columns={TRUTH: table.columns[TRUTH], PRED: answers, **table.columns})
        table = table.with_meta(decision=Decision(columns.threshold, default))
    scores = replace(scored.scores, columns=dict(zip(classes, scored.scores.columns.values(), strict=True)))
    if scores.grouped:
        before = raw_group_digests([x for key, x in raw.items() if key.role == "group"], reader.text)
        scores = scores.regrouped(
            before, group_digests([table.columns[key][:2] for key in table.keys("group")])
        )
    return Counts.of(summed(table.with_classes()), scores)


def _with_own_names(table: CountTable, scored: Sequence[Label]) -> CountTable:
    """A user's own class "not X" gets its text as its name, so that it is not translated as a threshold's is."""
    meta = table.meta
    rests = {rules.rest_of(meta.names.get(label, label)) for label in scored}
    return table.with_meta(names={**{x: str(x) for x in meta.labels if x in rests}, **meta.names})


def decided_labels(table: CountTable, classes: Sequence[Label], columns: ScoreColumns) -> Sequence[Label]:
    """The predicted label for each code that `ScoreColumns.decide` gives. `classes` are those of the columns."""
    if columns.threshold is None:
        return classes
    positive = classes[columns.cut_column]
    others = [label for label in table.meta.labels if label != positive]
    return [
        others[0] if len(others) == 1 else rules.rest_of(table.meta.names.get(positive, positive)),
        positive,
    ]


def _with_columns(
    table: CountTable, true: Sequence[Label], columns: ScoreColumns
) -> tuple[CountTable, list[Label]]:
    """The table with a class for each score column, and those classes."""
    binding, meta = columns.binding, table.meta
    assert binding is not None
    if len({binding.position(label) for label in true}) < len(true):
        raise InputError(
            f"Two of the classes {listing(true)} share one score column. Merge them, or give each its own."
        )
    classes = binding.classes([*(label for label in meta.listed if label not in true), *true])
    if len(set(classes)) < len(classes):
        raise InputError(f"Two of the score columns ({listing(binding.names)}) are for one class. Keep one.")
    listed = rules.arrange(classes, meta.listed)
    return table.with_meta(listed=listed, ordered=meta.ordered).with_classes(), classes


def _with_positive(
    table: CountTable, true: Sequence[Label], columns: ScoreColumns, given: bool
) -> tuple[CountTable, list[Label]]:
    """The table with the class that a single score is for as its positive class, and that class."""
    meta = table.meta
    pair = rules.binary_pair(true if len(meta.labels) > 2 else meta.labels)
    if (positive := pair[1] if meta.positive is None and pair else meta.positive) is None:
        raise InputError(
            f"A single score is for one class, and which is never guessed. Pass positive= one of {listing(true)}"
            + (", or a score column for each class." if len(true) > 2 else ".")
        )
    others = [label for label in meta.labels if label != positive]
    if columns.confidence and len(others) > 1:
        raise InputError(
            f"confidence= gives the positive class's score only for two classes, and there are {listing(meta.labels)}. "
            "Pass a score column for each class as score=."
        )
    alike = [label for label in others if rules.look(label) == rules.look(positive)]
    if alike and len(others) > 1 and not given and meta.match != "exact" and not meta.listed:
        raise InputError(  # merged into the rest, it could no longer be seen or raise its finding
            f"{listing(alike)} looks like the positive class {quote(positive)}, but would count as negative. "
            'Spell them alike, or pass match="exact" if it is another class.'
        )
    return table.with_meta(positive=positive), [positive]
