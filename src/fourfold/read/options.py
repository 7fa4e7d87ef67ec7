"""The options that decide which classes there are and which rows count."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.errors import InputError, one_of, quote
from ..core.spelling import MATCHES


@dataclass(frozen=True)
class Options:
    """As the user gave them. `confusion_matrix` says what each means.

    `expects_truth` is false for a function whose rows mostly have none, so that they raise no warning.
    `paths` are the files that `names` and `aliases` were read from.
    """

    positive: Any = None
    labels: Any = None
    names: Any = None
    ignore: Any = None
    background: Any = None
    missing: str = "wrong"
    match: str = "auto"
    aliases: Any = None
    expects_truth: bool = True
    paths: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        one_of("missing", self.missing, ("wrong", "drop", "error"))
        one_of("match", self.match, MATCHES)
        if not (self.aliases is None or callable(self.aliases) or hasattr(self.aliases, "items")):
            raise InputError(
                "aliases= takes a mapping from spelling to class, such as {'Tie': 0}, a file of those two columns, "
                f"or a function of an answer, not {quote(self.aliases)}."
            )

    @property
    def spelling(self) -> str:
        """How spellings are matched, once any class has been picked out of a sentence."""
        return "auto" if self.match == "contains" else self.match

    @property
    def declared(self) -> list[Any]:
        """The classes that `labels=` lists."""
        return as_list(self.labels)


def as_list(option: Any) -> list[Any]:
    """An option that takes one value or several, as a list. None is an empty one."""
    if option is None:
        return []
    if hasattr(option, "tolist") and getattr(getattr(option, "dtype", None), "kind", "") not in ("M", "m"):
        option = option.tolist()
    return list(option) if isinstance(option, Iterable) and not isinstance(option, str | bytes) else [option]


def as_pairs(mapping: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """(label, target) from {label: target}, or from {target: [labels]}, which says the same the other way round."""
    for key, value in mapping.items():
        yield from ((x, key) for x in value) if isinstance(value, list | tuple | set) else [(key, value)]
