"""The text of a pasted or saved matrix, as lines of cells."""

from __future__ import annotations

import contextlib
import csv
import re
from collections.abc import Iterator

from ..numbers import is_number
from .layout import Line, tidy

NUMBERS_ONLY = re.compile(r"(?:array|tensor|nan|inf|[-+\d\s.,;|\[\]()e%，；])+", re.I)

_NESTED_LISTS = re.compile(r"\[\s*\[[-+\d\s.,e\[\]]*?\]\s*,?\s*\]")
_COMMENT_MARK = re.compile(r"^ *#+>?(?![,;\t])", re.M)  # as knitr and reprex put before output
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WEKA_HEAD = re.compile(r"^[a-z ]+<-- classified as *$")
_WEKA_ROW = re.compile(r"([\d .]+)\| *[a-z]+ = (.*)")
_H2O_RATES = re.compile(r" +(Error +Rate|[\d.]+ += *[\d,.]+ ?/ ?[\d,.]+) *$")


def typed_rows(text: str) -> list[list[str]]:
    """The rows of '1684,8;29,134', or of nested lists as Python and NumPy print them."""
    text = re.sub(r"(?i)array|tensor", "", text).replace("，", ",").replace("；", ";").strip()
    nested = re.search(r"[\[(]\s*[\[(]|[\])][\s,;]*[\[(]", text)
    rows = [row.strip(" \t\r\n,;|[]()") for row in re.split(r"[\])]" if nested else r"[;\n]", text)]
    return [re.split(r"\s*[,;|]\s*|\s+", row) for row in rows if row]


def splittings(text: str, sep: str | None) -> Iterator[tuple[list[Line], bool]]:
    """Each way to cut the text into cells, and whether that way is by spaces."""
    text = _NESTED_LISTS.sub(lambda x: "".join(f"\n{' '.join(row)}" for row in typed_rows(x[0])) + "\n", text)
    lines = re.split(r"\r\n?|\n", _COMMENT_MARK.sub("", _COLOUR.sub("", text)))
    if weka := _from_weka(lines):
        yield tidy(weka), False
        return
    for mark in [x for x in ([sep] if sep else "\t|;,") if x in text and len(x) == 1 and x != " "]:
        reader = csv.reader((line + " " for line in lines), delimiter=mark, skipinitialspace=True)
        with contextlib.suppress(csv.Error):  # such as a cell too long to be a count or a label
            yield tidy((reader.line_num, cells) for cells in reader), False
    if not sep or sep not in text or sep == " ":
        lines = [_H2O_RATES.sub("", line) if "=" in line or "Rate" in line else line for line in lines]
        yield tidy(enumerate((re.split(r"\s{2,}", line.strip()) for line in lines), 1)), True
        cell = re.compile("".join(rf"{re.escape(x)}(?!\S)|" for x in _spaced_labels(lines)) + r'"[^"]*"|\S+')
        yield tidy(enumerate(([x.strip('"') for x in cell.findall(line)] for line in lines), 1)), True


def _spaced_labels(lines: list[str]) -> list[str]:
    """Labels of several words, longest first. Each starts a line of numbers, and stands inside another line."""
    spaced = [words for line in lines if (words := line.split()) and not is_number(words[0])]
    inside = "\n".join(f" {' '.join(x[1:])} " for x in spaced if not "".join(x[1:]).isdecimal())
    starts = {" ".join(x[:n]) for x in spaced for n in range(2, min(len(x), 8)) if is_number(x[n])}
    return sorted((label for label in starts if f" {label} " in inside), key=len, reverse=True)


def _from_weka(lines: list[str]) -> list[tuple[int, list[str]]]:
    """Weka's matrix as an ordinary table. It prints each true class after its row, and letters above the columns."""
    if not any(map(_WEKA_HEAD.match, lines)):
        return []
    rows = [
        (at, [x[2], *x[1].split()]) for at, line in enumerate(lines, 1) if (x := _WEKA_ROW.fullmatch(line))
    ]
    classes = list(dict.fromkeys(cells[0] for _, cells in rows))
    return rows and [(rows[0][0] - 1, ["Actual \\ Predicted", *classes]), *rows]
