"""When text labels that are spelt differently, such as 'Yes' and 'yes.', are one class."""

from __future__ import annotations

import re
import unicodedata
from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from .errors import InputError, listing
from .labels import Label, from_text, has_text, sort

MATCHES = ("auto", "exact", "loose", "contains")

_OTHER_WIDTH = re.compile("[\uff01-\uffee]+")
_QUOTES = {'""', "''", "``", "“”", "„“", "«»", "「」", "『』"}
_UNSEEN = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_TYPOGRAPHIC = str.maketrans("‘’−", "''-")
_BOLD = re.compile(r"\*\*(\w[^*]*)\*\*")
# The first two tests only save time: they pass over letters, and over a single space between words.
_SEPARATOR = re.compile(r"(?=[\s_‐‑-])(?! [^\W_])(?<=[^\W_])(?:[\s_]+|\s*[-‐‑]\s*)(?=[^\W_])")
_SHORT_FORMS = ({"t": "true", "f": "false"}, {"y": "yes", "n": "no"}, {"1": "true", "0": "false"})
_IN_FULL = dict(ChainMap(*_SHORT_FORMS))
_MOST_SPELLINGS = 50  # of two classes


def unadorned(text: str) -> str:
    """The text at its usual width, without quotes, bold, invisible characters or a closing mark, and spaced."""
    if not text.isascii():
        text = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _UNSEEN.sub("", text).translate(_TYPOGRAPHIC) or text
    core = text
    while core and not (core[0] + core[-1]).isalnum():
        text, core = core, core.rstrip(".?!。").strip()
        core = core[1:-1].strip() if len(core) > 1 and core[0] + core[-1] in _QUOTES else core
        core = bold[1] if (bold := _BOLD.fullmatch(core)) else core
        if core == text:
            break
    return _SEPARATOR.sub(" ", core or text)


@lru_cache(maxsize=4096, typed=True)
def word(label: Label) -> str:
    """What all the spellings of a label share.

    >>> word('"Not_Spam."'), word("B-")
    ('not spam', 'b-')
    """
    if not isinstance(label, str) or (label.isascii() and label.isalpha()):
        return str(label).lower()
    return str(from_text(unadorned(label))).casefold()


def word_in_full(label: Label) -> str:
    """As `word`, with T, F, Y, N, 1 and 0 read as true, false, yes and no."""
    return _IN_FULL.get(own := word(label), own)


def is_other_form(label: Label | None, other: Label) -> bool:
    """Whether the two are different forms of true, false, yes or no, such as 'T' and 'TRUE'."""
    return label is not None and word(label) != word(other) and word_in_full(label) == word_in_full(other)


def word_among(classes: Iterable[Label]) -> Callable[[Label], str]:
    """`word_in_full` where the true `classes` are just true and false, or yes and no, in one form; else `word`.

    >>> word_among(["Yes", "No"])("N"), word_among(["Yes", "No", "Neutral"])("N")
    ('no', 'n')
    """
    if len(labels := set(classes)) > _MOST_SPELLINGS:
        return word
    true = set(map(word, labels))
    binary = any(true <= forms.keys() or true <= set(forms.values()) for forms in _SHORT_FORMS)
    return word_in_full if true and binary else word


def _refuse_mixed_forms(true: Collection[Label], listed: Collection[Label]) -> None:
    """Refuse true classes that are just true and false, or yes and no, with one there in two forms."""
    if len(true) > _MOST_SPELLINGS or set(true) <= set(listed):
        return
    full = set(map(word_in_full, true))
    if len(full) < len(set(map(word, true))) and full in ({"true", "false"}, {"yes", "no"}):
        raise InputError(
            f"The truth has {listing(sort(true))}, which may be two classes in short and in full. Say which are "
            "one with aliases=, or list every class with labels=."
        )


def is_letter(label: Label) -> bool:
    return len(text := word(label)) == 1 and text != text.upper()


def named_by(
    wanted: Label, labels: Iterable[Label], match: str, listed: Collection[Label] = ()
) -> set[Label]:
    """The labels that an option such as `ignore=` stands for. This needs no other row, so it holds in any batch."""
    if match == "exact":
        return {wanted}
    shared = word if match == "loose" or not is_letter(wanted) else lambda label: unadorned(str(label))
    apart = listed if wanted in listed else ()
    return {wanted, *(label for label in labels if shared(label) == shared(wanted) and label not in apart)}


def respellings(
    sides: Sequence[Mapping[Label, float]], listed: Sequence[Label], match: str
) -> dict[Label, Label]:
    """Each label that is another spelling of a class, with that class.

    `sides` has the rows of each label in the truth, then in each model's predictions. A class is spelt as it is
    `listed`, else as the truth most often spells it.
    """
    labels = dict.fromkeys(chain(listed, *sides))
    if match == "exact" or not has_text(labels):
        return {}
    true = [label for label, rows in sides[0].items() if rows]
    _refuse_mixed_forms(true, listed)
    shared = word_among(chain(listed, true))
    own = list(map(shared, labels))
    words: dict[str, list[Label]] = {text: [] for text, times in Counter(own).items() if times > 1}
    for label, text in zip(labels, own, strict=True):
        if text in words:
            words[text].append(label)
    declared, found = set(listed), dict[Label, Label]()
    for spellings in words.values():
        for one_class in _one_class_each(spellings, sides, declared, match):
            best = min(
                one_class, key=lambda x: (x not in declared, *(-side.get(x, 0) for side in sides), str(x))
            )
            found |= {label: best for label in one_class if label != best}
    return found


def _one_class_each(
    spellings: list[Label], sides: Sequence[Mapping[Label, float]], listed: Collection[Label], match: str
) -> list[list[Label]]:
    """The spellings of one word, in sets that are each one class."""
    if sum(label in listed for label in spellings) > 1:
        return []
    if match == "loose":
        return [spellings]
    true, *predicted = ([label for label in spellings if side.get(label)] for side in sides)
    if is_letter(spellings[0]):
        cases = {label: unadorned(str(label)) for label in spellings}
        apart = {cases[label] for label in true}
        return (
            [[x for x in spellings if cases[x] == case] for case in apart] if len(apart) > 1 else [spellings]
        )
    if len(true) > 1 and any(len(side) > 1 for side in predicted):
        raise InputError(
            f"The truth and the predictions each spell one word in several ways ({listing(spellings)}), so these "
            'may be different classes. Pass match="loose" if they are one class, or match="exact" if they are not.'
        )
    return [spellings]
