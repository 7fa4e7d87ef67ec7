"""Sentences as annotation tools and NLP libraries write them: spaCy, Prodigy, doccano, Label Studio, Transformers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import InputError, listing, quote
from ...core.labels import Label, clean
from .schemes import split_tag
from .spans import Spans

_CONTENTS = ("entities", "ents", "spans", "ner_tags", "tags", "ner", "labels", "label", "result")
_OWN_CONTENTS = {"truth": ("annotations",), "pred": ("predictions", "preds", "prediction", "pred")}
_STARTS, _ENDS = ("start", "start_char", "start_offset", "begin"), ("end", "end_char", "end_offset")
_TYPES = ("label_", "label", "entity_group", "labels", "type", "entity_type", "entity", "tag")
_MOST_CHARACTERS = 2**31


class Document(NamedTuple):
    """One sentence's tags or spans, with its tokens, text and id where they came with it."""

    content: Any
    tokens: Any = None
    text: Any = None
    id: Any = None


def content_key(items: Sequence[Any], role: str) -> str | None:
    """The key under which records hold the tags or spans of `role`. A record can lack it if it has none."""
    keys = {
        key for item in items if isinstance(item, Mapping) for key, value in item.items() if _is_filled(value)
    }
    known = (*_OWN_CONTENTS[role], *_CONTENTS, *_OWN_CONTENTS["truth"])
    empty = {
        key for item in items if isinstance(item, Mapping) for key, value in item.items() if _is_list(value)
    }
    return next((key for among in (keys, empty) for key in known if key in among), None)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _is_filled(value: Any) -> bool:
    return _is_list(value) and len(value) > 0


def is_annotated_text(item: Any) -> bool:
    """Whether this is (text, {"entities": spans}), as in spaCy's training data."""
    return _is_list(item) and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], Mapping)


def as_document(item: Any, key: str | None, where: Callable[[], str]) -> Document:
    """One sentence in any of the known shapes. Records hold their content under `key`.

    `where` is called only for a refusal, since finding a line's number reads its file again.
    """
    if hasattr(item, "ents"):  # a spaCy Doc
        return Document(item.ents, text=item.text)
    if is_annotated_text(item):
        return as_document(item[1], content_key([item[1]], "truth"), where)._replace(text=item[0])
    if not isinstance(item, Mapping):
        return Document(item)
    if key is None:
        raise InputError(
            f"{where()} has the keys {listing(item)}, and none of them is known to hold tags or spans. "
            "Pass the records as data=, and name the keys with truth= and pred=."
        )
    inner = item["data"] if isinstance(item.get("data"), Mapping) else item  # a Label Studio task
    content = item.get(key)
    if key == "annotations" and inner is not item and not _is_filled(content):
        raise InputError(
            f"{where()} is a Label Studio task that nobody has annotated. Export annotated tasks only."
        )
    tokens = item.get("tokens", item.get("words"))
    return Document(() if content is None else content, tokens, inner.get("text"), item.get("id"))


def read_spans(sentences: Sequence[Any], place: Callable[[int], str]) -> Spans:
    """The character spans of every sentence. `place` names a sentence, for a refusal."""
    types: dict[Label, int] = {}
    rows = [
        (at, start, end, types.setdefault(kind, len(types)))
        for at, sentence in enumerate(sentences)
        for start, end, kind in _sentence_spans(sentence, partial(place, at))
    ]
    sentence, start, end, kind = np.array(rows, np.int64).reshape(-1, 4).T
    return Spans(sentence, start, end, kind, list(types))


def _sentence_spans(spans: Sequence[Any], where: Callable[[], str]) -> Iterator[tuple[int, int, Label]]:
    first = next(iter(spans), None)
    if isinstance(first, Mapping) and "result" in first:
        spans = _label_studio_result(spans, where)
    elif isinstance(first, Mapping) and "entity" in first and "index" in first:
        spans = _joined_tokens(spans)
    for span in spans:
        start, end, kinds = _fields(span)
        whole = all(
            isinstance(x, Real) and 0 <= float(x) < _MOST_CHARACTERS and x % 1 == 0 for x in (start, end)
        )
        labels = [clean(kind) for kind in (kinds if _is_list(kinds) else [kinds])]
        if not whole or start >= end or not labels or not all(isinstance(x, str | int) for x in labels):
            raise InputError(
                f"{where()} has the span {quote(span, 120)}. A span is (start, end, type), or a record with "
                "start, end and label, where start and end are whole numbers and start is the smaller."
            )
        yield from ((int(start), int(end), label) for label in labels if isinstance(label, str | int))


def _fields(span: Any) -> tuple[Any, Any, Any]:
    if _is_list(span):
        return (span[0], span[1], span[2]) if len(span) == 3 else (None, None, None)
    if isinstance(span, Mapping):
        record = span["value"] if isinstance(span.get("value"), Mapping) else span
        start, end, kind = (
            next((record[key] for key in keys if key in record), None) for keys in (_STARTS, _ENDS, _TYPES)
        )
        # spaCy counts `start` in tokens wherever it also gives `start_char`.
        return record.get("start_char", start), record.get("end_char", end), kind
    return tuple(getattr(span, name, None) for name in ("start_char", "end_char", "label_"))  # type: ignore[return-value]


def _label_studio_result(versions: Sequence[Any], where: Callable[[], str]) -> list[Any]:
    """The spans of a task's one annotation or prediction, without its relations, choices and comments."""
    kept = [version for version in versions if not version.get("was_cancelled")]
    if len(kept) != 1:
        raise InputError(
            f"{where()} is a Label Studio task with {len(kept)} annotations or predictions that were not "
            "cancelled. Keep one for each task."
        )
    return [region for region in kept[0].get("result") or () if region.get("type", "labels") == "labels"]


def _joined_tokens(tokens: Sequence[Any]) -> list[list[Any]]:
    """The entities of a Transformers pipeline run with no aggregation, which tags each token."""
    spans: list[list[Any]] = []
    open_at = None
    for token in tokens:
        if (tag := str(token.get("entity"))) == "O":
            continue
        letter, kind = split_tag(tag)
        if letter in "IMEL" and token.get("index") == open_at and spans and spans[-1][2] == kind:
            spans[-1][1] = token.get("end")
        else:
            spans.append([token.get("start"), token.get("end"), kind])
        open_at = token.get("index", 0) + 1 if letter in "BIM" else None
    return spans
