"""The names that people give to columns of truth, predictions, scores and ids."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable
from functools import lru_cache

from ...core.labels import from_text

SURE, LIKELY, VAGUE = 3, 2, 1
"""How well a name says its role: 'y_true', then 'label' or 'true_species', then 'class' or 'output'."""

_LONGEST_NAME = 40

OTHER = {"truth": "pred", "pred": "truth"}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These suggest a role whatever else the name holds.
_STRONG = {
    "truth": word_set(
        "true truth truths actual actuals gold groundtruth gt 實際 实际 真實 真实 真值 正解 金標 金标"
    ),
    "pred": word_set("pred preds predict predicted prediction predictions yhat 預測 预测 予測"),
}
# These do only alone or beside a word for a label: 'expected_label', but not 'expected_cost'.
_PLAIN = {
    "truth": word_set("obs observed reference references expected real golden ground 觀察 观察 觀測 观测"),
    "pred": word_set("hat estimate estimated guess guessed inferred 推論 推理 預估 预估 判定"),
}
# These do only beside a word for a label: 'y_test' and 'correct_answer', but not 'test' or 'correct'.
_BESIDE = {
    "truth": word_set("test val valid correct human ref 正確 正确 標準 标准 人工"),
    "pred": word_set("model llm classifier 模型"),
}
_LABEL = word_set("label labels target targets y 標籤 标签 標簽 標註 标注 目標 目标")
_CLASS = word_set("class classes outcome answer 類別 类别 分類 分类 答案")
_OUTPUT = word_set("output outputs response 輸出 输出")
_FORM = word_set("name id idx")  # 'label_id' is a label, but 'prediction_id' is an id
_FILLER = (
    _LABEL | _CLASS | _OUTPUT | word_set("category value values standard tag tags result 值 結果 结果 的")
)
_MEASURE = word_set(
    "prob probs proba probas probability probabilities score scores conf confidence logit logits logprob is "
    "time timestamp date latency count error match matches correctly "
    "length 機率 概率 几率 分數 分数 得分 信心 置信 時間 时间 是否"
)
_ID = word_set(
    "id ids uid uuid guid idx index row rowid key filename file path image img "
    "編號 编号 序號 序号 檔名 文件名"
)
_ROLE_WORDS = _FILLER.union(*_STRONG.values(), *_PLAIN.values(), *_BESIDE.values())
_ROLE_WORD = re.compile("|".join(sorted(_ROLE_WORDS)))
# Chinese has no spaces to split at, so its known words are picked out.
_CHINESE = sorted((word for word in _ROLE_WORDS | _MEASURE | _ID if not word.isascii()), key=len)
_WORD = re.compile("|".join([*reversed(_CHINESE), r"[a-z]+|\d+|[^\W_]"]))
_GLUED = re.compile(r"^(y|true|pred|predicted|actual|gold)(true|pred|test|label|class)$")
_SCORE = re.compile(r"[+-]?(0?[.,]\d+|\d+[.,]\d{3,}|[\d.,]+e-\d+|[\d.,]+ ?%)", re.IGNORECASE)


def words(name: object) -> list[str]:
    """The words of a name in lower case, however they are separated: 'trueClass' is true and class."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", str(name)[:255]))
    return [part for word in _WORD.findall(spaced.lower()) for part in _GLUED.sub(r"\1 \2", word).split()]


@lru_cache(1 << 16, typed=True)
def rank(name: Hashable, role: str) -> int:
    """How well `name` suggests `role` ("truth" or "pred"), or 0. Further words are allowed: 'pred_bert'."""
    found = set(words(name))
    if not found or len(found) > 5 or found & (_MEASURE | _STRONG[OTHER[role]]):
        return 0
    rest, own = found - _FILLER - _FORM, _STRONG[role] | _PLAIN[role]
    if rest & own:
        if rest <= own | (_BESIDE[role] - {"correct"}):
            return SURE
        return LIKELY if rest & _STRONG[role] and not rest & word_set("correct positive negative") else 0
    if rest:
        return SURE if rest <= _BESIDE[role] and found & (_LABEL | _CLASS | _OUTPUT) else 0
    if role == "pred" or found & _OUTPUT:
        return VAGUE if role == "pred" and found & _OUTPUT else 0
    return LIKELY if found <= _LABEL | _CLASS and found & _LABEL else int(bool(found & (_LABEL | _CLASS)))


def whole_rank(name: Hashable, role: str) -> float:
    """As `rank`, but 0 for a name with further words, such as 'gold_member'. 'label_id' comes just after 'label'."""
    if not rank(name, role):
        return 0
    found = words(name)
    # 'correct_answer' and 'model_output' are labels, but 'answer_correct' is a flag and 'output.model' a name.
    if found[0] != "y" and (found[-1] in _BESIDE[role] or "valid" in found):
        return 0
    rest = set(found) - _FILLER - _STRONG[role] - _PLAIN[role] - _BESIDE[role] - {"test", "val"}
    whole = not rest or (rest <= _FORM and not (_LABEL | _CLASS).isdisjoint(found))
    return rank(name, role) - 0.5 * bool(rest) if whole else 0


def mentions(name: Hashable, role: str) -> bool:
    """Whether a word of the name points to `role`, as in 'pred_bert'. 'label' could be either role."""
    return rank(name, role) == SURE or bool(rank(name, role) and _STRONG[role].intersection(words(name)))


def subject(name: Hashable) -> tuple[str, ...]:
    """What is left of a name without the words for a role: 'species' of 'true_species'."""
    dropped = _LABEL.union(*_STRONG.values(), ["ground"])
    return tuple(word for word in words(name) if word not in dropped)


def without_form(name: Hashable) -> tuple[str, ...]:
    """The words that 'label', 'label_id' and 'label_name' share."""
    return tuple(word for word in words(name) if word not in _FORM)


def is_role(name: Hashable) -> bool:
    """Whether the name suggests the truth or the predictions."""
    # Every key of a JSON object may be asked about, and one search rules out nearly all ids.
    may_be = _ROLE_WORD.search(unicodedata.normalize("NFKC", str(name)).lower())
    return bool(may_be and (rank(name, "truth") or rank(name, "pred")))


def names_predictions(label: Hashable) -> bool:
    """Whether a label reads as the name of a column of predictions, such as 'y_pred' but not 'no prediction'."""
    return isinstance(label, str) and len(label) < _LONGEST_NAME and whole_rank(label, "pred") >= LIKELY


def is_id(name: Hashable) -> bool:
    """Whether the name is one that people give a row's id."""
    found = words(name)
    named = bool(found) and (found[-1] in _ID or found == ["file", "name"])
    return named and not any(whole_rank(name, role) for role in OTHER)


def is_score(name: Hashable) -> bool:
    """Whether the name is that of a score, a flag or a measurement, which holds no classes."""
    found = words(name)
    return not _MEASURE.isdisjoint(found) or found[-1:] in (["correct"], ["正確"], ["正确"])


def is_usual(name: Hashable) -> bool:
    """Whether this is a common name for a column, and so hardly a class."""
    return is_role(name) or is_id(name) or is_score(name) or words(name) == ["category"]


def holds_scores(values: Iterable[Hashable]) -> bool:
    """Whether most of the distinct values are fractions. Text such as '1.10' can be a class."""
    distinct = {value for value in values if value == value and value not in (None, "")}
    fractions = sum(
        not value.is_integer() if isinstance(value, float) else _spells_score(str(value).strip())
        for value in distinct
    )
    return 2 * fractions > len(distinct)


def _spells_score(text: str) -> bool:
    return _SCORE.fullmatch(text) is not None and isinstance(from_text(text), str)
