"""Which columns are no features, to judge by their names and their own values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Set
from typing import Literal

import numpy as np

from ...core.meta import Meta
from ..roles.usual_names import LIKELY, SURE, is_id, rank, word_set, words
from .cuts import BINS
from .profile import Profile

Reason = Literal["id", "output", "truth", "pred", "errors", "constant", "unreadable"]
"""Why a column was skipped. "truth", "pred" and "errors" are what it gives away."""

_OUTPUT = word_set("prob probs proba probas probability probabilities logit logits logprob 機率")
# These name a model's output only alone or with the words below: 'model_score', but not 'credit_score'.
_OUTPUT_ALONE = word_set("score scores confidence conf loss correct wrong error 分數 信心")
_BESIDE = word_set("is y model pred predicted prediction class max top log abs 預測 模型")
_NUMBERED = {"no", "num", "number", "nr", "rownames", "rownum"}
_ID_LENGTHS = 8
_SUM_SLACK = 0.03  # for rounded probabilities, and for the histogram's own rounding


def unusable(profiles: Collection[Profile], meta: Meta, strict: bool) -> dict[Hashable, Reason]:
    """The columns that cannot be searched or, if `strict`, should not be unless the user names them."""
    classes = {word for label in (*meta.labels, *meta.names.values()) for word in words(label)}
    probabilities = _probability_columns(profiles, classes, len(meta.labels)) if strict else ()
    found: dict[Hashable, Reason] = {}
    for profile in profiles:
        if not profile.readable:
            found[profile.column] = "unreadable"
        elif strict and (profile in probabilities or _is_output(profile.column, classes)):
            found[profile.column] = "output"
        elif strict and _is_id(profile):
            found[profile.column] = "id"
        elif not profile.features():
            found[profile.column] = (
                "id" if profile.kind == "category" and profile.mostly_distinct else "constant"
            )
    return found


def _stem(name: Hashable, classes: Set[str]) -> frozenset[str]:
    """The words of a name without numbers and classes: 'p' of 'p_cat' and 'p0'."""
    return frozenset(word for word in words(name) if not word.isdecimal() and word not in classes)


def _is_output(name: Hashable, classes: Set[str]) -> bool:
    if rank(name, "pred") >= LIKELY or rank(name, "truth") >= SURE or not _OUTPUT.isdisjoint(words(name)):
        return True
    return not _OUTPUT_ALONE.isdisjoint(words(name)) and _stem(name, classes) <= _OUTPUT_ALONE | _BESIDE


def _probability_columns(profiles: Collection[Profile], classes: Set[str], k: int) -> list[Profile]:
    """Columns that are named or numbered for three or more classes, and whose means add up to 1 or to 100.

    With two classes, either probability gives the prediction away by itself, which the search checks.
    """
    families: defaultdict[frozenset[str], list[Profile]] = defaultdict(list)
    for profile in profiles:
        if profile.kind == "number" and len(profile.histograms["number"].keys):
            families[_stem(profile.column, classes)].append(profile)
    found = []
    for family in families.values():
        named = all(any(word in classes and word.isalpha() for word in words(x.column)) for x in family)
        if len(family) > 2 and (named or len(family) == k):
            histograms = [profile.histograms["number"] for profile in family]
            total = sum(np.average(x.values, weights=x.rows) for x in histograms)
            if (
                np.isclose(total, [1, 100], rtol=_SUM_SLACK).any()
                and min(x.values[0] for x in histograms) >= 0
            ):
                found += family
    return found


def _is_id(profile: Profile) -> bool:
    """Named as an id and with many values; or codes that never repeat; or the rows' own numbers."""
    if profile.kind == "category":
        lengths = profile.histograms["length"].values
        lengths = lengths[lengths > 0]
        if is_id(profile.column):
            return profile.mostly_distinct or len(profile.counts or ()) > BINS
        alike = not len(lengths) or lengths[-1] - lengths[0] <= _ID_LENGTHS
        return profile.mostly_distinct and alike and all(x.facet == "length" for x in profile.features())
    histogram = profile.histograms[profile.kind]
    values = histogram.values
    if profile.kind != "number" or len(values) < 2 or (values % 1).any():
        return False
    if is_id(profile.column) and (len(values) > BINS or profile.mostly_distinct):
        return True
    unique = histogram.dropped_bits > 0 or histogram.rows.max() == 1
    in_turn = abs(values[-1] - values[0] + 1 - profile.rows) <= profile.rows / 1000 and values[0] in (0, 1)
    return unique and (in_turn or not _NUMBERED.isdisjoint(words(profile.column)[-1:]))
