"""Cells and formulas as text, in each of several states: one for each positive class, or each threshold."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from ...analysis.explain.workings import HARMONIC, RateTable
from ...metrics import formula
from ...metrics.cells import Margins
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
    """`facts` has a text for each state under each name. A pattern such as '{TP} rows' is filled from them."""

    def __init__(self, rates: RateTable, start: int, locale: Locale, **more: Sequence[str]) -> None:
        self.rates, self.start, self.locale = rates, start, locale
        self.facts = {name: list(map(amount, column.tolist())) for name, column in rates.cells.items()}
        for name in Margins._fields:
            self.facts[f"bare_{name}"] = [amount(x, False) for x in rates.cells[name].tolist()]
        for name, column in rates.values.items():
            values = column.tolist()
            self.facts[name] = [number(value) for value in values]
            self.facts[f"{name}_percent"] = [percent(value) for value in values]
            self.facts[f"bare_{name}"] = [number(value, 6) for value in values]
            self.facts[f"{name}_why"] = [""] * len(values)
        for (name, at), derivation in rates.undefined.items():
            self.facts[f"{name}_why"][at] = undefined_reason(derivation, locale)
        self.facts |= {name: list(map(visible, texts)) for name, texts in more.items()}
        self._used: set[str] = set()

    def fill(self, pattern: str) -> str:
        """The pattern in the starting state."""
        names = re.findall(r"\{(\w+)", pattern)
        self._used.update(names)
        facts = {name: self.facts[name][self.start] for name in names}
        return fill(pattern, facts, facts.__getitem__)

    def used(self) -> Mapping[str, Sequence[str]]:
        """The facts that the patterns filled so far need."""
        return {name: texts for name, texts in self.facts.items() if name in self._used}

    def workings(self) -> list[LiveWorking]:
        found = [self._working(name, tree) for name, tree in self.rates.trees.items()]
        harmonic = self._working("f1", formula.parse(HARMONIC))
        return [*found, harmonic._replace(says=self.locale("explain.harmonic"))]

    def _working(self, name: str, tree: formula.Tree) -> LiveWorking:
        words = {term: term_word(term, self.locale) for term in formula.names(tree)}
        steps = [Step(tree, words), Step(tree, {term: f"{{bare_{term}}}" for term in words})]

        def word(text: str) -> str:
            if text.startswith("{"):
                return f'<mn data-t="{text}">{escape(self.fill(text))}</mn>'
            return formulas.MATHML.word(text)

        working = Working(self.locale.metric(name), steps, f"{{{name}}}")
        says = self.locale.pattern(f"metric.{name}.says").replace("{percent}", f"{{{name}_percent}}")
        return LiveWorking(name, mathml(working, formulas.MATHML._replace(word=word)), says)
