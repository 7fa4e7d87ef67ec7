"""Named entities and other tagged spans: from tags or character spans to a report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Unpack

from ...core.errors import InputError, quote
from ...matching.entities.corpus import read_corpus
from ...matching.entities.examples import error_examples
from ...matching.entities.rows import match_entities
from ...matching.entities.tables import Layout
from ...read.counting import absolute
from ..inputs.options import Shared, file_options
from ..report import Report
from ..sections.base import Settings
from ..sections.entities import EntityExamplesSection
from .common import item_columns, matched_report, matching_options


def entities(
    truth: Any = None,
    pred: Any = None,
    *,
    strict: bool = False,
    scheme: str | None = None,
    sentence: Any = None,
    tokens: Any = None,
    examples: int = 0,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    metrics: Any = (),
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
    **options: Unpack[Shared],
) -> Report:
    """Precision, recall and F1 of whole entities, with their confusion matrix and kinds of error.

    An entity is right when its type and both its boundaries are. Intervals allow for the entities of one
    sentence going wrong together.

    Args:
        truth, pred: For each sentence, a list of tags, tag ids or character spans; or a padded array of ids; or a
            CoNLL or JSON file. With `data`, the names of two columns. One CoNLL file can hold both.
        strict: Count only well-formed entities, as seqeval's strict mode does. By default an I tag can open an
            entity, as in conlleval.
        scheme: "IOB1", "IOB2", "IOE2", "BIOES", "BILOU", "BMES" or "IO". By default the tags show which it is.
        sentence: Where there is one row a token, the column or columns that number the sentences.
        tokens: Each sentence's words (for spans, its text), or their column, to show in `examples`.
        examples: How many errors of each kind to show. Without it, no text is kept.
        by, bins, metrics, level, method, lang: As for `evaluate`. `by` has one value a sentence.
        **options: As for `confusion_matrix`. `names` gives each id's tag. `ignore` names true tags whose tokens
            to skip, such as -100, or types to leave out. `background` is the tag outside entities, "O" by default.
            `cluster` and `weight` have one value a sentence.

    Returns:
        The report. Its micro averages are the figures that papers quote, and `error_kinds` sorts its errors.

    Example:
        >>> report = entities([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]])
        >>> report.metric("micro_f1"), report.error_kinds["wrong_boundary"]
        (0.5, {'fn': 1, 'fp': 1})
    """
    settings, chosen = Settings.checked(metrics, level, method), matching_options(options, "entities")
    if not isinstance(examples, Integral) or examples < 0:
        raise InputError(f"examples= is how many errors of each kind to show, not {quote(examples)}.")
    columns = item_columns(by, bins, options)
    layout = Layout(
        sentence, tokens, {str(key): column for key, column in columns.items()}, options.get("id")
    )
    corpus = read_corpus(truth, pred, options.get("data"), layout, **file_options(options))
    matched = match_entities(corpus.sides["truth"], corpus.sides["pred"], chosen, strict, scheme)
    meta = matched.rows.meta
    # The names of ids have served; any others are names to show for types.
    names = {label: name for label, name in chosen.names.items() if label in matched.spans[0].types}
    return matched_report(
        replace(matched.rows, meta=meta._replace(notes=(*corpus.notes, *meta.notes))),
        {key: corpus.keys[str(key)] for key in columns},
        replace(chosen, names=names, ignore=None, aliases=None, background=None),
        settings,
        text=corpus.text,
        bins=bins,
        lang=lang,
        paths=absolute(*corpus.paths),
        attached=(EntityExamplesSection(error_examples(matched, int(examples))),) if examples else (),
    )
