"""A language's words, with the user's class names and numbers put in.

A language is one folder in `locales/`, with a file for each topic. In its sentences, `{name}` is a fact,
`{name:%}` a share as a percentage, `{name:p}` a p-value, `{name:g}` a number cut short, and `{name|row|rows}` the
form that goes with a number.
"""

from __future__ import annotations

import math
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from ..core.counts import Counts
from ..core.errors import InputError, listing, quote
from ..core.labels import Label, rest_of
from ..core.meta import Note
from ..metrics.catalogue import CATALOGUE, Query, find
from ..metrics.entry import Metric

DASH = "—"
_FOLDER = Path(__file__).with_name("locales")
_SLOT = re.compile(r"\{(\w+)(?::([%pg])|\|([^|{}]*)\|([^|{}]*))?\}")
_MIXED = re.compile("[\u4e00-\u9fff][A-Za-z0-9]|[A-Za-z0-9][\u4e00-\u9fff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def languages() -> list[str]:
    return sorted(path.name for path in _FOLDER.iterdir() if path.is_dir())


@cache
def sentences(lang: str) -> dict[str, str]:
    def flatten(table: Mapping[str, Any], prefix: str) -> Iterable[tuple[str, str]]:
        for key, value in table.items():
            yield from (
                flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
            )

    topics = (tomllib.loads(path.read_text("utf-8")) for path in sorted((_FOLDER / lang).glob("*.toml")))
    return {key: sentence for topic in topics for key, sentence in flatten(topic, "")}


@cache
def _in_units(lang: str, unit: str) -> dict[str, str]:
    """The sentences with the words of `units.toml`, such as "pixels", where they say "rows"."""
    usual = sentences(lang)
    if unit == "row":
        return usual
    words = dict(pair.split("=") for pair in usual[f"units.{unit}"].split(", "))
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    word = re.compile(rf"(?<![a-zA-Z_{{])({choices})(?![a-z_])")
    topics = tuple(usual["units.topics"].split())
    return {
        key: word.sub(lambda found: words[found[0]], text) if key.startswith(topics) else text
        for key, text in usual.items()
    }


@cache
def _language(lang: str) -> str:
    wanted = lang.replace("_", "-").casefold()
    for known in sorted(languages(), key=lambda known: known.casefold() != wanted):
        if wanted == known.casefold() or wanted in sentences(known)["language.also"].split():
            return known
    raise InputError(f"lang= takes one of {listing(languages())}, not {quote(lang)}.")


def visible(text: str) -> str:
    """Control characters written out, so that a label cannot move the cursor or reorder a line."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def number(value: float, digits: int = 4) -> str:
    """A metric's value. It gains digits rather than be rounded to a perfect 0 or 1."""
    if 10.0**-digits <= value <= 1 - 10.0**-digits:
        return f"{value:.{digits}f}"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if not math.isfinite(value):
        return DASH
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-7:
        return f"{0:.{digits}f}" if 1e-18 < size < 1e-13 else f"{value:.2e}"  # that band is rounding error
    digits = digits if size < 10 else min(digits, 2) if size < 1000 else 0
    while digits < 9 and round(size, digits) in (0, 1) and abs(size - round(size)) > 1e-12:
        digits += 1
    return f"{value + 0.0:.{digits}f}"


def signed(value: float, digits: int = 4) -> str:
    return ("+" if value > 1e-13 else "") + number(value, digits)


def percent(value: float) -> str:
    if not math.isfinite(value):
        return DASH
    digits = 1
    while digits < 5 and round(value * 100, digits) in (0, 100) and abs(value - round(value)) > 1e-12:
        digits += 1
    return f"{value:.{0 if value in (0, 1) else digits}%}"


def amount(value: float, grouped: bool = True) -> str:
    """A count, or a sum of weights. Never in scientific notation while it is a count."""
    if not math.isfinite(value):
        return DASH
    comma = "," if grouped and abs(value) >= 10_000 else ""
    if value == int(value) and abs(value) < 1e18:
        return f"{int(value):{comma}}"
    return f"{value:{comma}.1f}" if 1000 <= abs(value) < 1e18 else f"{value:.4g}"


def p_value(value: float) -> str:
    """With its sign, as in "p = 0.012" or "p < 0.0001"."""
    if math.isnan(value):
        return DASH
    return "< 0.0001" if value < 1e-4 else f"= {value:.2g}" if value < 0.01 else f"= {value:.3f}"


def short_number(value: float) -> str:
    """A threshold in full if it is short, else to four digits. One very near 1 is written as 1 - x."""
    if len(text := f"{value:.15g}") <= 10:
        return text
    if not 0.999 < value < 1:
        return f"≈ {value:.4g}"
    rest = f"{1 - Decimal(repr(value)):.4g}"
    return f"{'' if 1 - Decimal(rest) == Decimal(repr(value)) else '≈ '}1 - {float(rest):g}"


_STYLES = {"%": percent, "p": p_value, "g": short_number}


def _gap(left: str, right: str) -> str:
    """The space that sets Latin letters and digits off from Chinese characters."""
    return " " if _MIXED.fullmatch(left + right) else ""


def fill(pattern: str, facts: Mapping[str, Any], spell: Callable[[str], str]) -> str:
    """The pattern with its slots filled. `spell` writes the fact of a plain slot."""

    def one_slot(slot: re.Match[str]) -> str:
        name, style, one, many = slot.groups()
        if one is not None:
            return one if facts.get(name) in (1, "1") else many
        if name == "level":
            return f"{facts[name] * 100:.10g}%"
        text = _STYLES[style](float(facts[name])) if style else spell(name)
        before, after = pattern[: slot.start()][-1:], pattern[slot.end() :][:1]
        return _gap(before, text[:1]) + text + _gap(text[-1:], after)

    return _SLOT.sub(one_slot, pattern)


class Locale:
    """Call it with a key and facts. The facts `label`, `other` and `labels` are classes, and `metric` a metric.

    `unit` is what was counted: "row", "entity", "box" or "pixel". `digits` are the decimal places of a metric and
    of its limits; without them a metric has four and its limits three.
    """

    def __init__(
        self,
        lang: str | None = "en",
        names: Mapping[Label, str] | None = None,
        unit: str = "row",
        digits: int | None = None,
    ) -> None:
        self.digits, self._limit_digits = (4, 3) if digits is None else (digits, digits)
        self.lang = _language(str(lang or "en"))
        self.names = names or {}
        self._sentences = _in_units(self.lang, unit)

    def __call__(self, key: str, /, **facts: Any) -> str:
        pattern = self._sentences[key]
        return fill(pattern, facts, lambda name: self._fact(name, facts)) if "{" in pattern else pattern

    def reworded(self, table: str) -> Locale:
        """A copy in which each sentence `TABLE.KEY` replaces the sentence `KEY`."""
        other, prefix = copy(self), f"{table}."
        own = {key.removeprefix(prefix): x for key, x in self._sentences.items() if key.startswith(prefix)}
        other._sentences = self._sentences | own
        return other

    def against_rest(self, positive: Label) -> Locale:
        """A copy that translates "not X", the class into which a threshold on X merges all the others."""
        other, name = copy(self), self.name(positive)
        other.names = {rest_of(name): self("word.without", name=name), **self.names}
        return other

    def for_amounts(self, weighted: bool) -> Locale:
        """Where the cells hold weights, a copy whose sentences do not call them rows."""
        return self.reworded("weighted") if weighted else self

    def has(self, key: str) -> bool:
        return key in self._sentences

    def characters(self, *sections: str) -> set[str]:
        """Every character that these sections of the language use."""
        return {x for key, text in self._sentences.items() if key.partition(".")[0] in sections for x in text}

    def pattern(self, key: str) -> str:
        """A sentence with its slots still open, for a page to fill."""
        return self._sentences[key]

    def _fact(self, name: str, facts: Mapping[str, Any]) -> str:
        value = facts[name]
        if name in ("label", "other"):
            return self.quoted(value)
        if name == "labels":
            return self.series([self.quoted(label) for label in value[:4]], facts.get("classes", len(value)))
        if name in ("moves", "twins"):
            pairs = [self(f"word.{name}", label=a, other=b) for a, b in value[:4]]
            return self.series(pairs, facts["classes"])
        if name == "metric":
            return self.metric(value)
        if name == "group":
            return self.series(
                [f"{by} = {self.group_value(x)}" for by, x in zip(facts["by"], value, strict=True)]
            )
        if name == "answers":
            return self.series([self("word.times", text=text, rows=rows) for text, rows in value])
        if name == "shares":
            return self.series([percent(share) for share in value[:4]], len(value))
        if value is None or isinstance(value, str):
            return DASH if value is None else value
        return amount(value) if isinstance(value, int) else self.number(float(value))

    def name(self, label: Label | None) -> str:
        return self("word.no_prediction") if label is None else self.names.get(label, str(label))

    def class_name(self, counts: Counts, index: int) -> str:
        """The name of a row or column; the column past the classes is for missing predictions."""
        return self.name(counts.labels[index] if index < counts.k else None)

    def quoted(self, label: Label | None) -> str:
        """A class inside a sentence."""
        name = self.name(label)
        short = name if len(name) <= 80 else f"{name[:49]}…{name[-30:]}"  # long names often differ at the end
        return name if label is None else self("word.quoted", text=short)

    def group_value(self, value: Any) -> str:
        return self("word.empty") if value is None else str(value)

    def group(self, key: Sequence[Any]) -> str:
        return " / ".join(map(self.group_value, key))

    def series(self, items: Sequence[str], total: int = 0) -> str:
        text = self("word.comma").join(items)
        return self("word.and_more", items=text, more=total - len(items)) if total > len(items) else text

    def join(self, parts: Iterable[str]) -> str:
        """Sentences as one paragraph."""
        return self("word.space").join(part for part in parts if part)

    def metric(self, name: str | Query) -> str:
        """A metric's title. A user's own formula is its own title."""
        if isinstance(name, str):
            base, _, label = name.partition("[")
            if self.has(f"scored.{base}.title"):
                title = self(f"scored.{base}.title")
                return self("word.of_class", title=title, name=self.name(label[:-1])) if label else title
            if top := re.fullmatch(r"top_(\d+)_accuracy", name):
                return self("scored.top_k_accuracy.title", k=top[1])
            if name.startswith("samples_"):
                return self("word.samples_of", title=self.metric(name.removeprefix("samples_")))
            name = find(name)
        query = name
        alias = f"alias.{query.spelling}"
        title = (
            f"F{query.beta:g}" if query.beta else self(alias) if self.has(alias) else self.entry(query.metric)
        )
        if query.average:
            title = self(f"word.{query.average}_of", title=title)
        return (
            title if query.label is None else self("word.of_class", title=title, name=self.name(query.label))
        )

    def entry(self, metric: Metric) -> str:
        return self(f"metric.{metric.name}.title") if metric.name in CATALOGUE else metric.name

    def note(self, note: Note) -> str:
        return self(f"note.{note.code}", **note.facts)

    def finding(self, finding: Note) -> str:
        return capital(self(f"finding.{finding.code}", **finding.facts))

    def number(self, value: float, sign: bool = False) -> str:
        """A metric's value or, with `sign`, a change in it."""
        return (signed if sign else number)(value, self.digits)

    def span(self, low: float, high: float, sign: bool = False) -> str:
        """An interval's limits; empty where there are none."""
        if math.isnan(low):
            return ""
        least = self._limit_digits
        # Limits that would read the same get more digits.
        digits = next((d for d in range(least, 8) if round(low, d) != round(high, d)), least)
        show = signed if sign else number
        ends = {"low": show(low, digits), "high": show(high, digits)}
        return self("word.span", **ends) if sign or low < 0 else "{low}–{high}".format(**ends)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
