"""What a label is: when two are one class, which are missing, how they sort and how options find them."""

from __future__ import annotations

import enum
import math
import numbers
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise
from typing import Any

from . import limits
from .errors import InputError, listing, quote, suggestion
from .printed import unwrapped

Label = int | str
"""A class. Booleans count as integers, and whole floats become integers."""

MISSING_WORDS = {
    *["na", "n/a", "nan", "none", "null", "<na>", "nil", "\\n"],
    *["#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"],
}
"""What other programs write for a missing value. Here they are text, since NA is also North America."""
DASHES = {"-", "–", "—"}
_MAYBE_MISSING = MISSING_WORDS | DASHES
NO_VALUE = {"", "nat", "?", *MISSING_WORDS, *DASHES}
"""In lower case, what stands for an empty cell in a column of numbers or times."""

_WHOLE = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,400}))(?:\.0+|,00?)?")
_SCIENTIFIC = re.compile(r"-?[0-9](\.[0-9]+)?[eE]\+[01][0-9]")  # as numpy.savetxt writes integers
_FRACTION = re.compile(r"[+-]?(?:[0-9]*[.,][0-9]+(?:[eE][+-]?[0-9]+)?|[0-9]+[eE]-[0-9]+) ?%?")
_BETWEEN_WORDS = re.compile(r"[\s_-](?<=\w.)[\s_-]*(?=\w)", re.S)
_TRUTH_WORDS = {"true": True, "false": False}


def clean(value: Any) -> Label | float | None:
    """One raw value as a label, or None where it is missing. Fractions stay, for the caller to judge."""
    kind = type(value)
    if kind is int or kind is bool or value is None:
        return value
    if kind is not str and isinstance(value, enum.Enum):
        return clean(value.value if isinstance(value, int) or isinstance(value.value, str) else value.name)
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip().strip("\0\ufeff").strip()) or None
    if isinstance(value, bytes):
        return clean(value.decode("utf-8", "backslashreplace"))
    if kind.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if hasattr(value, "as_py"):
        return clean(value.as_py())
    if kind.__name__ in ("datetime64", "timedelta64"):  # as Python's own, whatever the unit
        return clean(value.astype(f"{kind.__name__}[us]").item())
    if isinstance(value, timedelta):
        return str(timedelta(value.days, value.seconds, value.microseconds))
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        number: Any = value
        if number != number:
            return None
        return int(number) if abs(number) != math.inf and number == int(number) else float(number)
    if (
        hasattr(value, "item")
        and math.prod(getattr(value, "shape", (0,))) == 1
        and kind.__name__[:7] != "complex"
    ):
        return clean(value.item())
    if hasattr(value, "isoformat"):
        return value.isoformat().removesuffix("T00:00:00")
    if kind.__name__ in ("Interval", "Period", "UUID"):
        return str(value)
    raise InputError(
        f"{quote(value)} is a {kind.__name__}, which cannot be a label. Use whole numbers, booleans or text; "
        "for several labels a row, use multilabel()."
    )


def from_text(text: str, booleans: bool = False) -> Label:
    """Typed text as a label: '1', '1.0' and '[1]' are the number 1, while '007' and '1.10' stay as typed."""
    text = unwrapped(text)
    if not text[:1].isalpha():
        if whole := _WHOLE.fullmatch(text):
            return int(whole[1])
        if _SCIENTIFIC.fullmatch(text) and float(text).is_integer():
            return int(float(text))
    return _TRUTH_WORDS.get(text.lower(), text) if booleans else text


def spelling(label: Any) -> Any:
    """A label as both a header and a cell would be read."""
    label = clean(label)
    return from_text(label, booleans=True) if isinstance(label, str) else label


def is_fraction(value: object) -> bool:
    """Whether a cleaned value is a fraction, or text that spells one."""
    return isinstance(value, float) or (
        isinstance(value, str) and bool(_FRACTION.fullmatch(value)) and not _WHOLE.fullmatch(value)
    )


def has_text(labels: Iterable[object]) -> bool:
    return any(issubclass(kind, str) for kind in set(map(type, labels)))


def sort(labels: Iterable[Label]) -> list[Label]:
    """Numbers in order, then text. Text that spells numbers sorts as those numbers."""
    found = list(labels)
    if not has_text(found):
        return sorted(found)
    numeric: list[Label] = [label for label in found if not isinstance(label, str)]
    text = sorted(label for label in found if isinstance(label, str))
    if all(re.fullmatch(r"[+-]?[0-9]{1,300}(\.[0-9]+)?", label) for label in text):
        return sorted([*numeric, *text], key=lambda label: float(label) if isinstance(label, str) else label)
    return [*sorted(numeric), *text]


def binary_pair(labels: Collection[Label]) -> tuple[Label, Label] | None:
    """(negative, positive) where the labels follow a convention that names the positive class."""
    if not 0 < len(labels) <= 2:
        return None
    found = set(labels)
    if found <= {0, 1}:
        return (False, True) if all(type(label) is bool for label in labels) else (0, 1)
    return (-1, 1) if found <= {-1, 1} else None


def arrange(found: Iterable[Label], declared: Sequence[Label] = ()) -> tuple[Label, ...]:
    """The order of the classes: the declared ones, then the others sorted; 0/1 and booleans are always two."""
    rest = set(found).difference(declared)
    labels = [*declared, *sort(rest)]
    if len(labels) > limits.LABELS:
        raise InputError(f"There are more than the limit of {limits.LABELS:,} distinct labels.")
    if {bool, int} <= set(map(type, labels)):
        labels = [int(label) if type(label) is bool else label for label in labels]
    return (binary_pair(labels) if len(labels) == 1 else None) or tuple(labels)


def merge_orders(orders: Iterable[Sequence[Label]]) -> tuple[tuple[Label, ...], bool]:
    """One order that keeps each of `orders`, and whether it is the only one. Failing that, the first leads."""
    distinct = list(dict.fromkeys(map(tuple, orders)))
    first_seen = tuple(dict.fromkeys(chain.from_iterable(distinct)))
    if len(distinct) < 2:
        return first_seen, True
    graph: TopologicalSorter[Label] = TopologicalSorter(dict.fromkeys(first_seen, ()))
    steps = dict.fromkeys(step for order in distinct for step in pairwise(order))
    for lower, higher in steps:
        graph.add(higher, lower)
    try:
        merged = tuple(graph.static_order())
    except CycleError:
        return first_seen, False
    return merged, all(step in steps for step in pairwise(merged))


def unlike_kinds(first: Collection[Label], second: Collection[Label]) -> bool:
    """Whether one side is all numbers and the other all text."""
    ours, theirs = ({isinstance(label, str) for label in side} for side in (first, second))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def refuse_mixed(sides: Mapping[str, Collection[Label]]) -> None:
    """Refuse numbers against text, where 1 and '1' would pass for a model that is always wrong."""
    if not any(map(has_text, sides.values())):
        return
    text = {role: [label for label in found if isinstance(label, str)] for role, found in sides.items()}
    numeric = {label for found in sides.values() for label in found if not isinstance(label, str)}
    if not numeric:
        return
    only_text = any(words and len(words) == len(sides[role]) for role, words in text.items())
    only_numbers = any(found and not text[role] for role, found in sides.items())
    spelt = any(from_text(word, booleans=True) in numeric for words in text.values() for word in words)
    if spelt or (only_text and only_numbers):
        shown = "; ".join(f"{role} has {listing(sort(found))}" for role, found in sides.items())
        raise InputError(
            f"Numbers never equal text: {shown}. Convert one side so that both use the same labels, "
            "for example with .astype(int) or .map({...})."
        )


def match(value: Any, known: Collection[Label]) -> Label:
    """The label that an option's value stands for, in the spelling of the `known` ones where there is one."""
    label = clean(value)
    if label is None:
        raise InputError(f"{quote(value)} is a missing value, so it cannot name a class.")
    if isinstance(label, float):
        return str(label)
    if label in known:
        return label
    if not isinstance(label, str):
        return str(label) if str(label) in known else label
    read = from_text(label, booleans=True)
    return read if read in known or any(not isinstance(other, str) for other in known) else label


def maybe_missing(labels: Collection[Any]) -> list[str]:
    """The labels that may stand for no value: NA and its like, spreadsheet errors, and a dash with no + beside it."""
    words = [label for label in labels if isinstance(label, str)]
    found = [word for word in words if word.lower() in _MAYBE_MISSING]
    signed = not DASHES.isdisjoint(found) and any(word.endswith("+") for word in words)
    return [word for word in found if not (signed and word in DASHES)]


def rest_of(name: object) -> str:
    """The class that stands for all but one."""
    return f"not {name}"


def locate(value: Any, labels: Mapping[Label, int], names: Mapping[Label, str], option: str) -> int:
    """The position of the class that `value` names, by its label or by its display name."""
    label = match(value, labels)
    if label in labels:
        return labels[label]
    named = [known for known, name in names.items() if name == str(label) and known in labels]
    if len(named) == 1:
        return labels[named[0]]
    hint = suggestion(str(label), (names.get(known, str(known)) for known in labels))
    raise InputError(f"{option} {quote(value)} is not a class here. The classes are {listing(labels)}.{hint}")


def look(label: Label) -> str:
    """What is left of a label once case, width, separators and end punctuation are set aside."""
    if type(label) is int and label >= 0:
        return str(label)
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    if not text.isprintable():
        text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    core = text.strip(" .,;:!?\"'`*。、「」『』“”‘’") or text
    return _BETWEEN_WORDS.sub(" ", str(from_text(core)))


def positions(labels: Iterable[Label]) -> dict[Label, int]:
    return {label: index for index, label in enumerate(labels)}


def first_alike(labels: Iterable[Label]) -> list[int]:
    """For each label, the position of the first that looks like it."""
    first: dict[str, int] = {}
    return [first.setdefault(look(label), index) for index, label in enumerate(labels)]
