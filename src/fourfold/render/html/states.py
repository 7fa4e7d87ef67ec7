"""Cells and formulas as text, in each of several states: one for each positive class, or each threshold."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from ...analysis.explain.workings import HARMONIC, RateTable
from ...metrics import formula
from .. import formulas
from ..document import Step, Working
from ..locale import Locale, amount, fill, number, percent, visible
from ..sections.explanation import term_word, undefined_reason
from .page import mathml


class LiveWorking(NamedTuple):
    """A metric's formula and its sentence, with slots for the facts of a state."""

    name: str
    math: Markup
    says: str


class States:
    """A pattern such as '{TP} rows' is filled from facts that each have a text for every state.

    The facts are the cells and metrics of `rates`, and any `more`. NAME_bare is a number as a formula has it,
    NAME_percent is a percentage, and NAME_why says why a metric is undefined.
    """

    def __init__(self, rates: RateTable, start: int, locale: Locale, **more: Sequence[str]) -> None:
        self.rates, self.start, self.locale, self._more = rates, start, locale, more
        self.used: dict[str, list[str]] = {}
        """The facts that were asked for so far."""

    def texts(self, fact: str) -> list[str]:
        if fact not in self.used:
            self.used[fact] = self._write(fact)
        return self.used[fact]

    def _write(self, fact: str) -> list[str]:
        if fact in self._more:
            return list(map(visible, self._more[fact]))
        name = re.sub("_(bare|percent|why)$", "", fact)
        rates, form = self.rates, fact[len(name) + 1 :]
        if name in rates.cells:
            return [amount(x, grouped=form != "bare") for x in rates.cells[name].tolist()]
        values = rates.values[name].tolist()
        if form == "why":
            found = (rates.undefined.get((name, at)) for at in range(len(values)))
            return [undefined_reason(x, self.locale) if x else "" for x in found]
        return [percent(x) if form == "percent" else number(x, 6 if form else 4) for x in values]

    def fill(self, pattern: str) -> str:
        """The pattern in the starting state."""
        facts = {name: self.texts(name)[self.start] for name in re.findall(r"\{(\w+)", pattern)}
        return fill(pattern, facts, facts.__getitem__)

    def workings(self) -> list[LiveWorking]:
        found = [self._working(name, tree) for name, tree in self.rates.trees.items()]
        harmonic = self._working("f1", formula.parse(HARMONIC))
        return [*found, harmonic._replace(says=self.locale("explain.harmonic"))]

    def _working(self, name: str, tree: formula.Tree) -> LiveWorking:
        words = {term: term_word(term, self.locale) for term in formula.names(tree)}
        steps = [Step(tree, words), Step(tree, {term: f"{{{term}_bare}}" for term in words})]

        def word(text: str) -> str:
            if text.startswith("{"):
                return f'<mn data-t="{text}">{escape(self.fill(text))}</mn>'
            return formulas.MATHML.word(text)

        working = Working(self.locale.metric(name), steps, f"{{{name}}}")
        says = self.locale.pattern(f"metric.{name}.says").replace("{percent}", f"{{{name}_percent}}")
        return LiveWorking(name, mathml(working, formulas.MATHML._replace(word=word)), says)
