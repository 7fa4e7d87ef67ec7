"""How a result is to be presented: in which field's words, to how many digits, and under what title."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import NamedTuple, TypedDict

from ..core.errors import InputError, one_of, quote
from ..core.version import VERSION
from .document import Document, Heading, Points, Text
from .locale import Locale

STYLES = ("default", "diagnostic")
_MOST_DIGITS = 9


class Presenting(TypedDict, total=False):
    """The options of `Presentation`, as `save` and its like take them."""

    style: str | None
    digits: int | None
    title: str | None
    notes: str | Iterable[str] | Mapping[str, str] | None


class Presentation(NamedTuple):
    """`digits` are decimal places. `notes` are paragraphs, each with a heading or with none."""

    style: str = "default"
    digits: int | None = None
    title: str | None = None
    notes: tuple[tuple[str, str], ...] = ()

    @property
    def places(self) -> int | None:
        """A metric's decimal places. In the diagnostic style `digits` are a percentage's, so it has two more."""
        return None if self.digits is None else self.digits + 2 * (self.style == "diagnostic")

    def changed(self, given: Presenting) -> Presentation:
        """A copy with the given options checked and applied. Those that are None stay as they were."""
        style, digits, title, notes = (given.get(name) for name in self._fields)
        if style is not None:
            one_of("style", style, STYLES)
        if digits is not None and (not isinstance(digits, Integral) or not 0 <= int(digits) <= _MOST_DIGITS):
            raise InputError(
                f"digits= is a number of decimal places from 0 to {_MOST_DIGITS}, not {quote(digits)}."
            )
        if notes is not None:
            notes = [notes] if isinstance(notes, str) or not isinstance(notes, Iterable) else notes
            pairs = notes.items() if isinstance(notes, Mapping) else (("", note) for note in notes)
            notes = tuple((str(heading), str(text)) for heading, text in pairs)
        changes = {
            "style": style,
            "digits": digits,
            "title": title if title is None else str(title),
            "notes": notes,
        }
        return self._replace(**{name: x for name, x in changes.items() if x is not None})  # type: ignore[arg-type]

    def applied(self, document: Document, options: Mapping[str, object], locale: Locale) -> Document:
        """The document or, with a title or notes, a model card of it, which records the `options`."""
        if self.title is None and not self.notes:
            return document
        blocks = list(document.blocks)
        if self.notes:
            blocks.append(Heading(locale("card.notes")))
        for heading, text in self.notes:
            paragraphs = [
                " ".join(part.split()) for part in text.replace("\r\n", "\n").split("\n\n") if part.strip()
            ]
            blocks += [*[Text(heading, "lead")] * bool(heading), *map(Text, paragraphs)]
        stated = [locale("card.option", name=name, value=_written(value)) for name, value in options.items()]
        blocks += [Heading(locale("card.record")), Points([*stated, locale("card.version", version=VERSION)])]
        return Document(document.title if self.title is None else self.title, blocks)


def _written(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
