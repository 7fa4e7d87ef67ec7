"""One side of an evaluation, the truth or the predictions, from sentences or from a column of tokens."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...core.errors import InputError, quote
from ...core.labels import spelling
from ...core.mass import Array
from ...core.printed import as_literal
from ...read.memory.columns import Coded, as_column, encode, is_array, library, objects, to_ndarray
from ...read.numbers import Place
from .annotations import as_document, content_key, is_annotated_text, read_spans
from .schemes import is_tag
from .spans import Spans

_LIST = re.compile(r"""\s*\[\s*[-\d'"\[\]({]""")  # '[PAD]' is a tag
_IDS = re.compile(r"\s*-?\d+( +-?\d+)+\s*")


@dataclass(frozen=True, eq=False)
class TaggedSide:
    """The raw tags of all sentences end to end. `starts` has each sentence's first token, and then their number.

    `place` names a token for a refusal. `words` are the tokens and `ids` the sentences', where they are known.
    """

    name: str
    tags: Coded
    starts: Array
    place: Place
    words: Array | None = None
    ids: Sequence[Any] | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1


@dataclass(frozen=True, eq=False)
class SpanSide:
    """The character spans of `size` sentences. `place` names a sentence, and `words` has each one's text."""

    name: str
    spans: Spans
    size: int
    place: Place
    words: Array | None = None
    ids: Sequence[Any] | None = None

    def __len__(self) -> int:
        return self.size


Side = TaggedSide | SpanSide


def from_memory(given: Any, role: str) -> Side:
    """Sentences in a list, a Series or the rows of an array; or the tags of one sentence."""
    if library(given) not in ("pandas", "polars", "pyarrow") and hasattr(given, "__array__"):
        given = to_ndarray(given)
    if getattr(given, "ndim", 1) > 2:
        raise _too_deep(role)
    if getattr(given, "ndim", 1) == 2:
        array = np.asarray(given)
        return _tagged(role, encode(array.ravel()), np.arange(len(array) + 1) * array.shape[1])
    if hasattr(given, "ents"):
        given = [given]
    if isinstance(given, Mapping | bytes) or not isinstance(given, Iterable):
        raise InputError(
            f"{role} takes a list with the tags or spans of each sentence, or a file, not {quote(given)}."
        )
    items = given.to_pylist() if hasattr(given, "to_pylist") else list(given)
    if items and not holds_sentences(items):
        return _tagged(role, encode(as_column(items, role)), np.array([0, len(items)]))
    if items and isinstance(items[0], Mapping) and {"start", "end"} <= items[0].keys():
        items = [items]  # what a Transformers pipeline gives for one text
    return from_sentences(items, role, role)


def holds_sentences(cells: Iterable[Any]) -> bool:
    """Whether a column has a whole sentence in each cell, as opposed to one tag."""
    return any(
        bool(_LIST.match(as_literal(cell)) or _IDS.fullmatch(cell)) or any(map(is_tag, _split(cell)[1:]))
        if isinstance(cell, str)
        else hasattr(cell, "ents") or (hasattr(cell, "__len__") and getattr(cell, "ndim", 1) > 0)
        for cell in cells
    )


def from_sentences(items: Sequence[Any], role: str, name: str, place: Place | None = None) -> Side:
    """One item a sentence: its tags, its spans, or a record that holds them."""
    place = place or _sentence_place(name)
    tokens: Sequence[Any] = ()
    texts: Sequence[Any] = ()
    ids = None
    if set(map(type, items)) - {list} or any(map(is_annotated_text, items[:1])):
        key = content_key(items, role)
        documents = [as_document(item, key, partial(place, at)) for at, item in enumerate(items)]
        contents, tokens, texts, ids = zip(*documents, strict=True)
        items = [_sequence(content, partial(place, at)) for at, content in enumerate(contents)]
        ids = None if None in ids else ids
    first = next((item[0] for item in items if len(item)), "O")
    if isinstance(first, list | tuple | Mapping) or hasattr(first, "start_char"):
        words = objects(texts) if texts and None not in texts else None
        return SpanSide(name, read_spans(items, place), len(items), place, words, ids)
    if is_array(first):
        raise _too_deep(name)
    arrays = bool(items) and all(isinstance(item, np.ndarray) and item.dtype.kind in "iu" for item in items)
    try:
        tags = encode(np.concatenate(items) if arrays else list(chain.from_iterable(items)))
    except InputError:
        raise InputError(
            f"{name} holds both tags and spans or lists. Give every sentence in one way."
        ) from None
    starts = np.append(0, np.cumsum(np.fromiter(map(len, items), np.int64)))
    whole = bool(tokens) and all(
        x is not None and len(x) == len(y) for x, y in zip(tokens, items, strict=True)
    )
    return _tagged(name, tags, starts, place, objects(chain.from_iterable(tokens)) if whole else None, ids)


def _sentence_place(name: str) -> Place:
    return lambda at: f"Sentence {at + 1:,} (index {at}) of {name}"


def _tagged(
    name: str,
    tags: Coded,
    starts: Array,
    place: Place | None = None,
    words: Array | None = None,
    ids: Sequence[Any] | None = None,
) -> Side:
    sentence_place = place or _sentence_place(name)

    def token_place(token: int) -> str:
        at = int(np.searchsorted(starts, token, "right")) - 1
        return f"{sentence_place(at)}, token {token - starts[at] + 1:,},"

    return TaggedSide(name, tags, starts, token_place, words, ids)


def _too_deep(name: str) -> InputError:
    return InputError(
        f"{name} has three axes, but it takes one tag id for each token of each sentence. For logits, take "
        ".argmax(-1). For a list of batches, pass their rows: [row for batch in batches for row in batch]."
    )


def _sequence(content: Any, where: Callable[[], str]) -> Sequence[Any] | Array:
    if isinstance(content, str):
        return _unpacked(content, where)
    if hasattr(content, "__array__") and is_array(content):
        return to_ndarray(content)
    if content is None or not isinstance(content, Iterable):
        raise InputError(f"{where()} is {quote(content)}, but it should be a list of tags or of spans.")
    return list(content)


def _unpacked(cell: str, where: Callable[[], str]) -> Sequence[Any]:
    """A sentence in one cell of text: a list as Python, NumPy or JSON writes it, or tags with spaces or commas."""
    cell = as_literal(cell.strip())
    if not _LIST.match(cell):
        return [spelling(tag) for tag in _split(cell)]
    try:
        if "," not in cell:
            cell = re.sub(r"(?<=['\d])\s+(?=['\d-])", ",", cell)
        return json.loads(cell) if cell.startswith(('["', '[{"')) else ast.literal_eval(cell)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        raise InputError(f"{where()} is {quote(cell)}, which is no complete list of tags or spans.") from None


def _split(tags: str) -> list[str]:
    """The tags in a cell. A comma can be a tag itself, so it separates only tags that have a scheme's prefix."""
    parts = [part.strip() for part in tags.split(",")]
    return parts if len(parts) > 1 and all(is_tag(x) and " " not in x for x in parts) else tags.split()
