"""From a column's distinct values to labels: cleaning, aliases, and the class that a sentence names."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import filterfalse, groupby
from os.path import commonprefix
from typing import Any

from ...core import labels as rules
from ...core.labels import Label
from ...core.spelling import is_letter, unadorned, word, word_among
from ..memory.columns import Coded
from ..options import Options, as_pairs

# Scripts that put no space between words, so that a name may start or end anywhere.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_MOST_NESTED = 20  # groups in a pattern, which `re` compiles by recursion


def clean_values(columns: Sequence[Coded], text: bool) -> list[list[Any]]:
    """Each column's values as labels, with None last for its null code."""
    if all(column.values.dtype.kind in "iu" for column in columns):  # such as a million ids
        return [[*column.values.tolist(), None] for column in columns]
    return _typed([[*map(rules.clean, column.values.tolist()), None] for column in columns], text)


def class_values(columns: Sequence[Coded], text: bool, options: Options, truths: int = 1) -> list[list[Any]]:
    """The same for `truths` columns of truth and then any predictions, with `aliases=` applied.

    A function reads answers, so it is not applied to the truth.
    """
    if options.aliases is None:
        return clean_values(columns, text)
    sides = clean_values(columns, text=False)
    if not hasattr(options.aliases, "items"):
        read = [
            [x if x is None else rules.clean(options.aliases(x)) for x in side] for side in sides[truths:]
        ]
        return _typed([*sides[:truths], *read], text)
    targets = [label for _, label in _alias_pairs(options, sides[0])]
    sides = [aliased(side, options, sides[0]) for side in sides]
    # A column of '1', '2' and 'Tie' is text only because of 'Tie'.
    return _typed(sides, text or any(isinstance(x, int) for x in (*targets, *sides[0])))


def aliased(labels: Sequence[Any], options: Options, true: Collection[Any] = ()) -> list[Any]:
    """Each label under a mapping of `aliases=`, which may use display names that are no `true` labels."""
    if not hasattr(options.aliases, "items"):
        return list(labels)
    key = rules.spelling if options.match == "exact" else _spelt_alike
    aliases = {key(alias): label for alias, label in _alias_pairs(options, true)}
    return [x if x is None else aliases.get(key(x), x) for x in labels]


def _alias_pairs(options: Options, true: Collection[Any]) -> list[tuple[Any, Any]]:
    pairs = [(rules.clean(alias), rules.clean(label)) for alias, label in as_pairs(options.aliases)]
    if not hasattr(options.names, "items"):
        return pairs
    known = set(map(word, true))
    shown = {word(name): rules.clean(x) for x, name in options.names.items() if word(name) not in known}
    pairs = [
        (alias, shown.get(word(label), label) if isinstance(label, str) else label) for alias, label in pairs
    ]
    return [(shown[word(x)], label) for x, label in pairs if isinstance(x, str) and word(x) in shown] + pairs


def _spelt_alike(label: Any) -> str:
    return unadorned(label) if isinstance(label, str) and is_letter(label) else word(label)


def _typed(sides: list[list[Any]], text: bool) -> list[list[Any]]:
    """The labels of an untyped source, with text that spells a whole number or a boolean converted."""
    if not text:
        return sides
    # 'true' is a boolean beside 'false' or 1, but a word beside 'half-true'.
    booleans = not any(isinstance(x, str) and isinstance(rules.from_text(x, True), str) for x in sides[0])
    return [[rules.from_text(x, booleans) if isinstance(x, str) else x for x in side] for side in sides]


def named_classes(
    answers: Sequence[Any], classes: Sequence[Label], names: Mapping[Label, str]
) -> list[Label | None]:
    """The one class that each answer names in whole words; None where it names none or several.

    Where one name holds another, the longer is meant. Inside a sentence, a single letter must be in its own case.

    >>> named_classes(["It is not spam.", "Spam!", "spam or ham"], ["spam", "not spam", "ham"], {})
    ['not spam', 'spam', None]
    """
    spellings = [(str(label), label) for label in classes] + [(names[x], x) for x in classes if x in names]
    meant = {_spelt_alike(spelling): label for spelling, label in reversed(spellings)}
    shared = word_among(classes)
    alone = {shared(spelling): label for spelling, label in spellings}
    pattern = _as_words(meant)
    known = set(classes)

    def named(answer: Any) -> Label | None:
        if answer is None or answer in known:
            return answer
        found = {meant.get(_spelt_alike(name)) for name in pattern.findall(unadorned(str(answer)))} - {None}
        return found.pop() if len(found) == 1 else None if found else alone.get(shared(answer))

    return [named(answer) for answer in answers]


def _as_words(names: Collection[str]) -> re.Pattern[str]:
    """A pattern for any name, but not inside a longer word or number, nor before the sign of a grade such as A+."""
    before = rf"(?:(?<!{_LETTER})(?<!\d[.,])|(?!{_LETTER}))"
    after = rf"(?:(?!{_LETTER}|[.,]\d|[+#]|['’]{_LETTER})|(?<!{_LETTER}))"
    letters, words = sorted(filter(is_letter, names)), sorted(filterfalse(is_letter, names))
    initials = re.escape("".join(sorted({name[:1] for name in names})))
    start = f"(?=(?i:[{initials}]))" if initials else ""  # the quickest test, so it comes first
    return re.compile(f"{start}{before}(?:(?i:{_any_of(words)})|{_any_of(letters)}){after}")


def _any_of(names: Sequence[str], levels: int = _MOST_NESTED) -> str:
    """A pattern for the sorted names, longest first. It is a prefix tree, so more names hardly slow a search."""
    if len(names) < 2 or not levels:
        return f"(?:{'|'.join(map(re.escape, reversed(names))) if names else '(?!)'})"
    shared = commonprefix(names)  # noqa: RUF071 (they are no paths)
    rests = (name.removeprefix(shared) for name in names)
    branches = [_any_of(list(branch), levels - 1) for _, branch in groupby(rests, lambda rest: rest[:1])]
    return f"{re.escape(shared)}(?:{'|'.join(reversed(branches))})"
