"""Arithmetic on named quantities: parsed once against an allow-list, then computed over arrays."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from .. import limits
from ..errors import InputError, quote

Lookup = Callable[[str], Any]
Tree = ast.expr


def divide(top: Any, bottom: Any) -> Any:
    """Division in which a zero denominator gives NaN, never infinity."""
    return top / np.where(bottom == 0, np.nan, bottom)


def _logarithm(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: function(np.where(x > 0, x, np.nan))


FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    "sqrt": (1, np.sqrt),
    "abs": (1, np.abs),
    "ln": (1, _logarithm(np.log)),
    "log2": (1, _logarithm(np.log2)),
    "log10": (1, _logarithm(np.log10)),
    "exp": (1, np.exp),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: divide,
    ast.Pow: np.power,
}


@lru_cache(maxsize=512)
def parse(text: str) -> Tree:
    """The tree of a formula. Nothing in it is ever run as Python."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise InputError(
            f"A formula may have {limits.FORMULA_CHARACTERS} characters; this one has {len(text):,}."
        )
    try:
        tree = ast.parse(text.strip().replace("^", "**"), mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        raise InputError(f"{quote(text)} is not a formula. Write one like 'TP / (TP + 2*FN)'.") from None
    for node in walk(tree):
        if not _allowed(node):
            raise InputError(
                f"{quote(ast.unparse(node))} is not allowed in a formula. Use numbers, names such as TP, "
                f"+ - * / ** and {', '.join(FUNCTIONS)}."
            )
    return tree


def _allowed(node: Tree) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) in (int, float)
        case ast.BinOp(op=op):
            return type(op) in _OPERATORS
        case ast.Call(ast.Name(name), args, []):
            return name in FUNCTIONS and len(args) == FUNCTIONS[name][0]
        case ast.Name() | ast.UnaryOp(ast.USub()):
            return True
    return False


def children(node: Tree) -> list[Tree]:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(_, operand):
            return [operand]
        case ast.Call(_, args):
            return args
    return []


def walk(tree: Tree) -> Iterator[Tree]:
    """Every node, inner ones first and from left to right."""
    for child in children(tree):
        yield from walk(child)
    yield tree


def names(tree: Tree) -> list[str]:
    return list(dict.fromkeys(node.id for node in walk(tree) if isinstance(node, ast.Name)))


def compute(node: Tree, lookup: Lookup) -> Any:
    """The formula's value in float64, over whatever axes the quantities have. Call under `np.errstate`."""
    if isinstance(node, ast.Name):
        return lookup(node.id)
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](compute(node.left, lookup), compute(node.right, lookup))
    if isinstance(node, ast.Constant):
        return np.float64(node.value)  # type: ignore[arg-type]
    values = [compute(child, lookup) for child in children(node)]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return FUNCTIONS[node.func.id][1](*values)
    return -values[0]


def zero_denominator(tree: Tree, lookup: Lookup) -> Tree | None:
    """The smallest part of a denominator that is zero, for scalar quantities."""
    for node in walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and compute(node.right, lookup) == 0:
            zero = node.right
            while isinstance(zero, ast.Call) or (
                isinstance(zero, ast.BinOp) and isinstance(zero.op, ast.Mult)
            ):
                factors = [child for child in children(zero) if compute(child, lookup) == 0]
                if not factors:
                    break
                zero = factors[0]
            return zero
    return None


def without(node: Tree, name: str) -> Tree:
    """The formula with `+ name` left out, for showing it where that quantity is zero."""
    if isinstance(node, ast.BinOp):
        if (
            isinstance(node.op, ast.Add | ast.Sub)
            and isinstance(node.right, ast.Name)
            and node.right.id == name
        ):
            return without(node.left, name)
        return ast.BinOp(without(node.left, name), node.op, without(node.right, name))
    if isinstance(node, ast.Call):
        return ast.Call(node.func, [without(argument, name) for argument in node.args], [])
    return ast.UnaryOp(node.op, without(node.operand, name)) if isinstance(node, ast.UnaryOp) else node
