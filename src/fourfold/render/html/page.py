"""A document as one self-contained page, or as a fragment for a notebook."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from rich.cells import cell_len

from .. import formulas
from ..document import Block, Document, Widget, Working
from ..locale import Locale, visible
from .charts import frame_of
from .switch import NONE, by_section
from .tables import table_rows
from .widths import table_fit

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "common.js",
    "tables.js",
    "states.js",
    "readout.js",
    "matrix.js",
    "map_drawing.js",
    "map.js",
    "start.js",
)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "separators": (",", ":"),
        "allow_nan": False,
    }
    environment.globals.update(
        kind=lambda block: type(block).__name__,
        cache=cache,
        frame_of=frame_of,
        table_rows=table_rows,
        table_fit=table_fit,
        zip=zip,
        math=mathml,
        headline=_headline,
        asset=_asset,
    )
    return environment


@cache
def _asset(*names: str) -> Markup:
    return Markup("\n".join((_ASSETS / name).read_text("utf-8") for name in names))


def mathml(working: Working, notation: formulas.Notation = formulas.MATHML) -> Markup:
    """Each side of an equals sign is a formula of its own, so that a narrow screen can break between them.

    `--letters` is about the length of the longest line, by which a page sizes the formulas to their room.
    """
    first, *rest = sides = [visible(part) for part in formulas.parts(working, notation)]
    lines = (Markup(line) for side in sides for line in side.split("</mrow><mrow>"))
    letters = max(cell_len(line.striptags()) + line.count("<mo>") + 3 for line in lines)
    parts = (first, *(f'<mo form="infix">=</mo>{side}' for side in rest))
    return Markup(
        " ".join(f'<math displaystyle="true" style="--letters:{letters}">{x}</math>' for x in parts)
    )


def _headline(text: str) -> list[str]:
    """A finding's first sentence, and the rest."""
    return [*re.split(r"(?<=\.) |(?<=。)", text, maxsplit=1), ""][:2]


def _render(template: str, title: str, blocks: Sequence[Block], locale: Locale, **more: Any) -> str:
    page = _environment().get_template(template)
    return page.render(title=title, sections=by_section(blocks), t=locale, **more)


def to_page(document: Document, locale: Locale) -> str:
    """The switch, wherever the document has it, goes to the top of the page."""
    switch = next((x for x in document.blocks if isinstance(x, Widget) and x.macro == "switch"), None)
    blocks = [block for block in document.blocks if block is not switch]
    state = {"switch": switch, "positive": switch.data["start"] if switch else NONE}
    return _render("page.html", document.title, blocks, locale, live=True, scripts=_SCRIPTS, **state)


def to_fragment(document: Document, locale: Locale) -> str:
    """With no script, no id and only scoped styles, so that any number can share a notebook."""
    return _render("fragment.html", *document, locale, live=False)
