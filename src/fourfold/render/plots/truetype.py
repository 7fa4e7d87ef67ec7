"""TrueType copies of the Chinese glyphs in a figure, for embedding in a PDF.

Most Chinese fonts (Noto Sans CJK, Source Han Sans, PingFang) have PostScript outlines. Matplotlib embeds such a
font under the name of a TrueType one, which makes a PDF that strict readers and journals' checks reject.
"""

# mypy: disable-error-code="import-untyped"
from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path as Outline
from matplotlib.text import Text

from ..wrapping import is_chinese

_EM = 1000
_PEN_METHODS = {
    Outline.MOVETO: "moveTo",
    Outline.LINETO: "lineTo",
    Outline.CURVE3: "qCurveTo",
    Outline.CURVE4: "curveTo",
}


@contextmanager
def truetype_fonts(figure: Figure) -> Iterator[None]:
    """Move the figure's Chinese text from PostScript fonts to TrueType copies, which last until the block ends."""
    texts_by_fonts = defaultdict(list)
    for text in figure.findobj(Text):
        if is_chinese(text.get_text()):
            texts_by_fonts[_font_files(text.get_fontproperties())].append(text)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for number, (files, texts) in enumerate(texts_by_fonts.items()):
            faces = [font_manager.get_font(file) for file in files]
            if postscript := [face for face in faces if _has_postscript_outlines(face)]:
                path = Path(folder, f"{number}.ttf")
                # Matplotlib before 3.11 takes the height of a line from "lp".
                characters = set("lp").union(*(text.get_text() for text in texts))
                _write_font(path, f"{postscript[0].postscript_name}-{number}", faces, characters)
                for text in texts:
                    text.set_fontproperties(FontProperties(fname=path, size=text.get_fontsize()))
        yield


def _font_files(font: FontProperties) -> tuple[str, ...]:
    """The files that Matplotlib tries in turn for each character."""
    files = []
    for family in font.get_family():
        single = font.copy()
        single.set_family(family)
        files.append(font_manager.findfont(single))
    return tuple(files)


def _has_postscript_outlines(face: FT2Font) -> bool:
    profile = face.get_sfnt_table("maxp")
    return profile is not None and profile["version"][0] == 0  # 0.5 for PostScript, 1.0 for TrueType


def _write_font(path: Path, name: str, faces: Sequence[FT2Font], characters: set[str]) -> None:
    """Write a font in which each character has its outline from the first of `faces` that has one."""
    glyphs, metrics, names = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (_EM, 0)}, {}
    for code in sorted(map(ord, characters)):
        if face := next((face for face in faces if face.get_char_index(code)), None):
            face.set_size(_EM, 72)
            advance = round(face.load_char(code).linearHoriAdvance / 65536)
            pen = TTGlyphPen(None)
            _trace(face, Cu2QuPen(pen, max_err=1, reverse_direction=_has_postscript_outlines(face)))
            names[code] = key = f"u{code:04X}"
            glyphs[key] = glyph = pen.glyph()
            metrics[key] = advance, min((x for x, _ in glyph.coordinates), default=0)
    builder = FontBuilder(_EM)
    builder.updateHead(created=2**31, modified=2**31)  # a fixed date, for the same bytes on every run
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=880, descent=-120)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(sTypoAscender=880, sTypoDescender=-120, sTypoLineGap=200, fsType=0)
    builder.setupPost()
    builder.save(path)


def _trace(face: FT2Font, pen: Cu2QuPen) -> None:
    """Draw the glyph that `face` has loaded."""
    vertices, codes = face.get_path()
    for points, code in Outline(vertices, codes).iter_segments(simplify=False) if len(codes) else ():
        if code == Outline.CLOSEPOLY:
            pen.closePath()
        else:
            getattr(pen, _PEN_METHODS[code])(*map(tuple, points.reshape(-1, 2)))
