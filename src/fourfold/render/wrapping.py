"""Wrapping and shortening text. Widths are in columns, of which a Chinese character takes two."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

_WIDE = "\u2e80-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff"
_CLOSING = "，。、；：！？」』）"
_WORD = re.compile(rf"(?:[{_WIDE}][{_CLOSING}]*|[^\s_/\-{_WIDE}]*)[\s_/-]*")
_COLUMN_EMS = 0.62


def wrap(text: str, width: int) -> str:
    """Lines of at most `width` columns, broken after a space, `_`, `/`, `-` or Chinese character where possible."""
    width, lines = max(width, 2), [""]
    for word in _WORD.findall(text):
        for piece in chop_cells(word, width + word.endswith(" ")):
            if lines[-1] and cell_len((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def wraps_whole(text: str, width: int) -> bool:
    """Whether the text wraps to `width` with no break inside a word."""
    return all(cell_len(word.rstrip()) <= width for word in _WORD.findall(text))


def is_chinese(text: str) -> bool:
    """Whether the text has Chinese, Japanese or Korean characters, which can be stacked upright."""
    return re.search(f"[{_WIDE}]", text) is not None


def shorten(text: str, width: int) -> str:
    """Cut from the middle, since long labels tend to differ at one end or the other."""
    if cell_len(text) <= width:
        return text
    tail = set_cell_size(text[::-1], (width - 1) // 2).rstrip()[::-1]
    return set_cell_size(text, width - 1 - cell_len(tail)).rstrip() + "…" + tail


def truncate(text: str, length: int) -> str:
    """At most `length` characters from the start, with an ellipsis if there were more."""
    return text if len(text) <= length else text[: length - 1] + "…"


def shorten_all(names: Sequence[str], width: int) -> list[str]:
    """Each name in at most `width` columns. Names that would then read the same keep the part where they differ."""
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[shorten(name, width)].append(name)
    short = {}
    for text, group in alike.items():
        if len(group) == 1:
            short[group[0]] = text
            continue
        differing = (at for at, letters in enumerate(zip_longest(*group)) if len(set(letters)) > 1)
        start = max(next(differing) - width // 6, 0)
        kept = [_from(name, start, width) for name in group]
        short.update(zip(group, kept, strict=True))
    # Names that differ in several distant places may still coincide; those are numbered.
    taken: dict[str, str] = {}
    for name, text in short.items():
        copy = 1
        while taken.setdefault(short[name], name) != name:
            copy += 1
            short[name] = f"{shorten(text, width - len(str(copy)) - 2)} #{copy}"
    return [short[name] for name in names]


def _from(name: str, start: int, width: int) -> str:
    """The name's opening, and then as much as fits from `start` on."""
    opening = chop_cells(name, max(width // 3, 2))[0]
    text = name if start <= len(opening) else f"{opening}…{name[start:]}"
    return text if cell_len(text) <= width else chop_cells(text, width - 1)[0] + "…"


def width_of(texts: Iterable[str], size: float) -> float:
    """About how many inches the widest line takes at a font size in points."""
    widest = max((cell_len(line) for text in texts for line in text.split("\n")), default=0)
    return widest * size * _COLUMN_EMS / 72


def columns_in(inches: float, size: float) -> int:
    """About how many columns of text fit at a font size in points."""
    return int(inches * 72 / (size * _COLUMN_EMS))
