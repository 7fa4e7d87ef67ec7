"""Finding a metric by any of its names, with an average, a class or a formula of the user's own."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..errors import InputError, one_of, quote, suggestion
from . import formula
from .cells import QUANTITIES, Margins
from .core import CORE
from .entry import Metric

CATALOGUE: dict[str, Metric] = {metric.name: metric for metric in CORE}
AVERAGES = ("macro", "micro", "weighted")


def _fold(name: str) -> str:
    """A name without its case and separators. A final sign stays, as in LR-."""
    return re.sub(r"(?<=\w)[\s_'’-]+(?=\w)", "", name.strip().casefold()).removesuffix("score") or name


_SPELLINGS = {name: metric for metric in CATALOGUE.values() for name in (metric.name, *metric.aliases)}
_BY_NAME = {_fold(name): metric for name, metric in _SPELLINGS.items()}
_AVERAGED = re.compile(
    r"(macro|micro|weighted|mean)(?:[\s_-]+(?:avg[\s_-]+)?|(?=\())(.+)|(.+?)[\s_-]+(macro|micro|weighted)",
    re.I | re.S,
)


@dataclass(frozen=True)
class Query:
    """One number to work out: a metric for a class (`label`), as an `average`, or for the whole matrix."""

    metric: Metric
    average: str | None = None
    label: Any = None
    beta: float | None = None

    @property
    def base(self) -> str:
        return self.metric.name if self.beta is None else f"f{self.beta:g}"

    @property
    def name(self) -> str:
        """The usual spelling, which `find` reads back."""
        own = self.metric.name not in CATALOGUE
        name = (
            self.base
            if not self.average
            else f"{self.average}({self.base})"
            if own
            else f"{self.average}_{self.base}"
        )
        return name if self.label is None else f"{f'({name})' if own else name}[{self.label}]"

    @property
    def per_class(self) -> bool:
        """Whether this is about one class: the named one, or else the positive one."""
        return self.average is None and (self.label is not None or self.metric.overall is None)


def find(name: str, *, label: Any = None, average: str | None = None, beta: float | None = None) -> Query:
    """Read 'recall', 'sensitivity', 'macro_f1', 'f2', 'recall[spam]' or 'TP / (TP + 2*FN)'."""
    if not isinstance(name, str):
        raise InputError(f"A metric is named by text, such as 'recall' or 'macro_f1', not by {quote(name)}.")
    query = _read(name)
    if average is not None:
        one_of("average", average, AVERAGES)
    for option, value in (("label", label), ("average", average), ("beta", beta)):
        if value is not None:
            if getattr(query, option) not in (None, value):
                raise InputError(
                    f"{quote(name)} already sets its {option}; leave out {option}={quote(value)}."
                )
            query = replace(query, **{option: value})
    if query.average and query.label is not None:
        raise InputError(f"{quote(name)} cannot be both an average and for one class. Leave one out.")
    if query.metric.formula is None and (query.average or query.label is not None):
        raise InputError(
            f"{query.metric.name} describes the whole matrix, so it takes no class and no average."
        )
    if (query.metric.name == "fbeta") != (query.beta is not None):
        raise InputError("beta= goes with 'fbeta' only, which needs it. You can also write 'f2' or 'f0.5'.")
    if query.beta is not None and not (isinstance(query.beta, int | float) and 0 < query.beta < 1e100):
        raise InputError(f"beta must be a number above 0, not {quote(query.beta)}.")
    return query


@lru_cache(maxsize=1024)
def _read(text: str) -> Query:
    name = text.strip()
    if name.endswith("]") and "[" in name:
        name, _, label = name[:-1].partition("[")
        quoted = len(label) > 1 and label[0] == label[-1] and label[0] in "'\""
        return replace(_read(name), label=label[1:-1] if quoted else label)
    if query := _named(name):
        return query
    if not re.search(r"[+*/()^]|\s-|-\s|^(?i:tp|fn|fp|tn)\b", name):
        known = [
            *_SPELLINGS,
            *(f"{average}_{metric}" for average in AVERAGES for metric in ("f1", "precision", "recall")),
        ]
        raise InputError(
            f"There is no metric {quote(name)}.{suggestion(name, known)} `fourfold metrics` lists them."
        )
    if name.endswith(")") and (call := re.fullmatch(r"(macro|micro|weighted)\s*(\(.+\))", name, re.S)):
        return replace(_read(call[2]), average=call[1])
    return _own(name)


def _named(name: str) -> Query | None:
    """The catalogue's metric of this name, perhaps averaged."""
    folded = _fold(name)
    if folded in _BY_NAME:
        return Query(_BY_NAME[folded])
    if folded == "miou":
        return Query(CATALOGUE["jaccard"], "macro")
    if beta := re.fullmatch(r"f([1-9][0-9]{0,5}(?:\.[0-9]+)?|0[._]?[0-9]+)(?:[\s_-]*score)?", name, re.I):
        return Query(CATALOGUE["fbeta"], beta=float(re.sub(r"^0[._]?", "0.", beta[1])))
    if len(name) < 100 and (averaged := _AVERAGED.fullmatch(name)):
        inner = _named(averaged[2] or averaged[3])
        if inner and not inner.average:
            return replace(inner, average=(averaged[1] or averaged[4]).lower().replace("mean", "macro"))
    return None


@lru_cache(maxsize=1024)
def term(name: str) -> str | Query:
    """What a name inside a formula stands for: a quantity, or another metric."""
    if name.upper() in (*Margins._fields, "N"):
        return name.upper()
    if name in QUANTITIES or name == "beta":
        return name
    if (query := _named(name)) and (query.metric.name != "fbeta" or query.beta):
        return query
    raise InputError(
        f"A formula cannot use {quote(name)}.{suggestion(name, _SPELLINGS)} "
        "It may name TP, FN, FP, TN, N and the metrics that `fourfold metrics` lists."
    )


def _own(text: str) -> Query:
    """A user's formula: for a class if anything in it is, else for the whole matrix."""
    import ast

    tree = formula.parse(text)
    if isinstance(tree, ast.Name) and isinstance(named := term(tree.id), Query):
        return named
    terms = [term(name) for name in formula.names(tree)]
    if not terms or "beta" in terms:
        raise InputError(f"{quote(text)} must use TP, FN, FP, TN or a metric, and numbers for anything else.")
    text = ast.unparse(tree)
    per_class = any(x.per_class if isinstance(x, Query) else x in Margins._fields for x in terms)
    whole = [
        x
        for x in terms
        if (bool(x.average or not x.metric.formula) if isinstance(x, Query) else x != "N" and x in QUANTITIES)
    ]
    if per_class and whole:
        raise InputError(
            f"{quote(text)} mixes one class's counts with figures of the whole matrix. Use one kind."
        )
    forms = (text, None) if per_class else (None, text)
    return Query(Metric(text, *forms, range=(-math.inf, math.inf), better=None))
