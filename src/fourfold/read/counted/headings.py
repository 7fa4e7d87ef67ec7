"""The words around a matrix: those that name an axis, totals or a metric."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..totals.suspects import CHINESE_TOTAL_WORDS, METRIC_WORDS, TOTAL_WORDS

_AXIS = {
    "truth": r"actual(?:ly|s)?|true|truth|ground[ _]?truth|observed|obs|reference|ref|gold|real|y_(?:test|val)"
    r"|實際|实际|真實|真实",
    "pred": r"predicted|predictions?|predict|preds?|classified|estimated?|y_?hat|預測|预测",
}
_FILLER = (
    r"y|test|class(?:es)?|labels?|values?|condition|outcome|data|standard|as|類別|类别|標籤|标签|值|結果|结果"
)
_TITLE = r"(?:(?:{filler})[ _.]?)*(?:{axis})(?:[ _.]?(?:{filler}))*[ :：→↓]*"
_AROUND_A_LABEL = (
    r"(.+?)(?:[ _]+|[ _]*[(（])(?:{axis})[)）]?",
    r"(?:{axis}) ?[(\[（](.+)[)\]）]",
    r"(?:{axis})(?:[ _](?:class|label|as)\b)?(?:[ _:：=.]+|-|(?<=[^\x00-\x7f])[為为]?)(.+)",
)
_TITLES = {role: re.compile(_TITLE.format(axis=x, filler=_FILLER), re.I) for role, x in _AXIS.items()}
_AFFIXES = [
    (role, re.compile(form.format(axis=x), re.I)) for role, x in _AXIS.items() for form in _AROUND_A_LABEL
]
_TOTAL = re.compile(
    rf"((grand|row|col|column|actual|predicted|true)[ _-]?)?({TOTAL_WORDS}|overall)"
    rf"( (actual|predicted|true))?[:：]?|all|__all__|[σ∑]|{CHINESE_TOTAL_WORDS}",
    re.I,
)
_METRIC = re.compile(
    rf"((class|overall|(user|producer)['’]?s?['’]?)[ .])?({METRIC_WORDS}|f1[ _-]?score)"
    r" *([(（].*|[%:：])?|class[. ]error|error rate",
    re.I,
)


def title_role(title: Any) -> str | None:
    """The role, "truth" or "pred", that a whole title such as 'True label' gives its axis."""
    text = str(title).strip()[:60]
    return next((role for role, pattern in _TITLES.items() if pattern.fullmatch(text)), None)


def caption_role(caption: str) -> str | None:
    """The role that a caption such as 'Row labels: Actual class' gives the rows."""
    said = re.search(r"\b(?:rows?(?: labels)?|vertical) ?(?:[:=]|are) ?(\w+)", caption, re.I)
    return title_role(said[1]) if said else None


@lru_cache(1 << 12)
def bare_label(label: str) -> str:
    """'Actual cat' as 'cat'."""
    return next((found[1] for _, affix in _AFFIXES if (found := affix.fullmatch(label[:200]))), label)


def without_axis_words(labels: Sequence[Any]) -> tuple[list[Any], str | None]:
    """'Actual cat', 'Actual dog' as 'cat', 'dog', and the role that this gives the axis. Most must have the word."""
    classes = [x for x in labels if isinstance(x, str) and x and not is_total(x) and not is_metric(x)]
    for role, affix in _AFFIXES:
        bare = {x: found[1] for x in classes if (found := affix.fullmatch(x.strip()[:200]))}
        if 2 * len(bare) > len(classes):
            return [bare.get(x, x) for x in labels], role
    return list(labels), None


def is_total(label: Any) -> bool:
    return isinstance(label, str) and _TOTAL.fullmatch(label.strip()) is not None


def is_metric(label: Any) -> bool:
    return isinstance(label, str) and _METRIC.fullmatch(label.strip()) is not None
