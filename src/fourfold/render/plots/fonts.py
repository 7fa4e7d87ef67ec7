"""Text in pictures: literal, and in an installed font that has its characters."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from rich.cells import cell_len

from ...core.errors import warn
from ..locale import Locale, visible
from ..wrapping import shorten_all, wrap
from .colours import label_colour

_INSTALL = {
    "darwin": "brew install --cask font-noto-sans-cjk",
    "win32": 'Add-WindowsCapability -Online -Name "Language.Fonts.Hant~~~und-HANT~0.0.1.0"',
}


def _face(path: str) -> FT2Font | None:
    try:
        face = FT2Font(str(path))
    except (OSError, RuntimeError):
        return None
    # Matplotlib's last resort has a box for every character, and colour fonts cannot be drawn.
    return face if face.scalable and not re.search("last ?resort|color", face.family_name, re.I) else None


def _preference(name: str) -> tuple[bool, ...]:
    """Plain sans-serif faces first, and Traditional Chinese forms among those."""
    unwanted = ("mono|bold|black|light|thin|italic|oblique|^cm|^stix", "serif|ming|kai")
    return (
        *(bool(re.search(word, name, re.I)) for word in unwanted),
        not re.search("TC|TW|JhengHei|PingFang", name),
    )


@cache
def _fonts_for(
    default: str, characters: frozenset[str]
) -> tuple[list[str], dict[str, frozenset[str]], frozenset[str]]:
    """Families to fall back on; font files that Matplotlib has not indexed, with their characters; what none has."""

    def has(path: str, wanted: Iterable[str]) -> frozenset[str]:
        face = _face(path)
        return frozenset(letter for letter in wanted if face and face.get_char_index(ord(letter)))

    lacking = characters - has(default, characters)
    families: list[str] = []
    known = font_manager.fontManager.ttflist
    for font in sorted(known, key=lambda font: (_preference(font.name), font.name)) if lacking else ():
        if lacking and font.style == "normal" and (found := has(font.fname, lacking)):
            families.append(font.name)
            lacking -= found
    files = {}
    # A font installed after Matplotlib built its index can still be used, by its file.
    fresh = set(font_manager.findSystemFonts()) - {font.fname for font in known} if lacking else ()
    for path in sorted(fresh, key=lambda path: (_preference(path.rpartition("/")[2]), path)):
        if found := has(path, lacking):
            files[path] = has(path, characters | set(map(chr, range(32, 127))))
            lacking -= found
    return families, files, lacking


class Fonts:
    """The fonts for one picture, chosen for the language's words and the user's `texts`.

    Attributes:
        locale: The given one, or English where no font has its characters.
        warning: Says which characters no font has and how to install one; empty if all can be drawn.
    """

    def __init__(self, locale: Locale, texts: Iterable[str | None]) -> None:
        self._base = FontProperties()
        own = frozenset(locale.characters("plot", "chart", "word", "title", "metric", "scored", "account"))
        theirs = frozenset("".join(visible(text or "") for text in texts)) | frozenset("…—–≥")
        default = font_manager.findfont(self._base)
        self._families, self._files, self._lacking = _fonts_for(default, own | theirs)
        self.locale = Locale("en", locale.names) if own & self._lacking and locale.lang != "en" else locale
        self.warning = ""
        if shown := sorted(self._lacking & (theirs if self.locale is locale else own | theirs)):
            command = _INSTALL.get(sys.platform, "sudo apt-get install fonts-noto-cjk fonts-noto-core")
            self.warning = self.locale(
                "plot.no_font", characters=" ".join(f"U+{ord(x):04X}" for x in shown[:3]), command=command
            )
            warn(self.warning)

    def drawable(self, text: str) -> str:
        """The text with control characters, and those that no font has, written out."""
        return "".join(f"[U+{ord(x):04X}]" if x in self._lacking else x for x in visible(text))

    def names(self, names: Iterable[str], width: int) -> list[str]:
        """Drawable names of at most `width` columns, which can still be told apart."""
        return shorten_all([self.drawable(name) for name in names], width)

    def width(self, text: str, size: float) -> float:
        """The inches that the widest line of drawable text takes at a font size in points."""
        measure, font = text_to_path.get_text_width_height_descent, self._font(text, size)
        return max(measure(line or " ", font, False)[0] for line in text.split("\n")) / 72

    def paragraph(self, text: str, size: float, inches: float) -> str:
        """Drawable text, wrapped to a width in inches. Its own line breaks stay."""
        lines = []
        for line in map(self.drawable, text.split("\n")):
            fitting = inches / max(self.width(line, size), 0.01)
            lines.append(line if fitting >= 1.03 else wrap(line, int(0.92 * fitting * cell_len(line))))
        return "\n".join(lines)

    def _font(self, text: str, size: float) -> FontProperties:
        if self._files and not text.isascii():
            best = max(self._files, key=lambda path: len(self._files[path].intersection(text)))
            return FontProperties(fname=best, size=size)
        font = self._base.copy()
        font.set_family([*self._base.get_family(), *self._families])
        font.set_size(size)
        return font

    def keywords(self, text: str, size: float, **more: Any) -> dict[str, Any]:
        """Keywords for a Matplotlib text, under which dollar signs stay dollar signs."""
        literal = {"parse_math": False, "usetex": False}
        return {"fontproperties": self._font(text, size), "color": label_colour(), **literal, **more}

    def write(self, setter: Callable[..., Text], text: str, size: float, **more: Any) -> Text:
        """Call `ax.set_title` or its like with drawable text."""
        text = "\n".join(map(self.drawable, text.split("\n")))
        # Matplotlib reuses the Text, so a later `plt.title("$F_1$")` needs mathematics left on where it can be.
        return setter(text, **self.keywords(text, size, parse_math="$" not in text, **more))

    def ticks(
        self, axis: Axis, places: Sequence[float], texts: Sequence[str], size: float, **more: Any
    ) -> None:
        """Label an axis with texts that are already drawable."""
        axis.set_ticks(places, texts, **self.keywords("".join(texts), size, **more))
