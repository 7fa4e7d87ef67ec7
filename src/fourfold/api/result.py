"""What every result shares: it is immutable, and shows itself as text, Markdown, a page, a picture or JSON."""

from __future__ import annotations

import sys
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from ..core.errors import InputError, listing, suggestion
from ..core.meta import Meta, Note

if TYPE_CHECKING:
    from ..render.document import Document
    from ..render.locale import Locale
    from ..render.presentation import Presentation, Presenting

Writer = Callable[[str | None], str | bytes]
"""From a language to the content of a file."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A subclass gives `meta`, `document` and `to_dict`, and may give `plot` and a richer `page`."""

    lang: str = field(default="en", kw_only=True)
    presentation: Presentation | None = field(default=None, kw_only=True)

    @property
    def meta(self) -> Meta:
        """The classes with their names, and the files that were read."""
        raise NotImplementedError

    def document(self, locale: Locale) -> Document:
        """What the result says, as blocks that each format lays out."""
        raise NotImplementedError

    def page(self, locale: Locale) -> Document:
        """The blocks of the HTML page."""
        return self.document(locale)

    def paper(self, locale: Locale) -> Document:
        """The blocks for LaTeX and Word: whole tables, and no interactive parts."""
        return self.page(locale)

    def locale(self, lang: str | None = None) -> Locale:
        from ..render.locale import Locale

        asked = self.presentation
        locale = Locale(lang or self.lang, self.meta.names, self.meta.unit, asked.places if asked else None)
        if self.meta.decision and self.meta.positive is not None:
            locale = locale.against_rest(self.meta.positive)
        if self.meta.unit != "row":
            locale = locale.reworded(f"of_{self.meta.unit}")
        if self.meta.clustered_by:
            locale = locale.reworded(f"by_{self.meta.clustered_by}")
        if self._sampling:
            locale = locale.reworded("uneven_labels")
        return locale.reworded(asked.style) if asked else locale

    @property
    def _sampling(self) -> list[Note]:
        """The note on uneven labelling, where the figures were weighted for it."""
        return self.meta.sampling

    def presented(self, **options: Unpack[Presenting]) -> Self:
        """The same result, to be printed and saved in another way.

        Args:
            style: "diagnostic" for the words and order of a diagnostic accuracy study, or "default".
            digits: The decimal places of the metrics; in the diagnostic style, of percentages.
            title, notes: Either makes it a model card, which also records the options and the version. Notes are
                text, a list of texts, or a mapping from heading to text.
        """
        from ..render.presentation import Presentation, Presenting

        for name in options.keys() - Presenting.__annotations__.keys():
            raise InputError(
                f"{name}= is not an option of this format.{suggestion(name, Presenting.__annotations__)}"
            )
        if all(value is None for value in options.values()):
            return self
        result = copy(self)
        vars(result)["presentation"] = (self.presentation or Presentation()).changed(options)
        return result

    def as_shown(self) -> Result:
        """The result to print and draw: this one, or the one that its style calls for, such as a matrix's report."""
        return self

    def options(self) -> dict[str, object]:
        """The options that a model card records."""
        meta = self.meta
        named = {
            "positive": meta.positive,
            "background": meta.background,
            "labels": list(meta.listed) if meta.ordered and len(meta.listed) <= 20 else None,
            "match": meta.match,
            "threshold": meta.decision and meta.decision.threshold,
            "prevalence": meta.prevalence and dict(meta.prevalence),
        }
        return {name: value for name, value in named.items() if value is not None} | dict(meta.settings)

    def _laid_out(
        self, locale: Locale, medium: Literal["document", "page", "paper"] = "document"
    ) -> Document:
        document: Document = getattr(self.as_shown(), medium)(locale)
        return self.presentation.applied(document, self.options(), locale) if self.presentation else document

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """Everything as plain data. An undefined value is None."""
        raise NotImplementedError

    def to_json(self, lang: str | None = None) -> str:
        """`to_dict` as strict JSON."""
        from ..storage.json_text import dumps

        return dumps(self.to_dict(lang))

    def to_text(
        self, lang: str | None = None, *, colour: bool = False, width: int = 80, **options: Unpack[Presenting]
    ) -> str:
        """What `print` shows, for a terminal of this width."""
        from ..render.text import to_text

        shown = self.presented(**options)
        return to_text(shown._laid_out(shown.locale(lang)), colour, width)

    def to_markdown(self, lang: str | None = None, **options: Unpack[Presenting]) -> str:
        """GitHub-flavoured Markdown."""
        from ..render.markdown import to_markdown

        shown = self.presented(**options)
        return to_markdown(shown._laid_out(shown.locale(lang)))

    def to_html(self, lang: str | None = None, **options: Unpack[Presenting]) -> str:
        """One page that needs no network."""
        from ..render.html.page import to_page

        shown = self.presented(**options)
        locale = shown.locale(lang).reworded("on_page")
        return to_page(shown._laid_out(locale, "page"), locale)

    def to_csv(self, lang: str | None = None) -> str:
        """The result's tables, as CSV that Excel opens rightly."""
        from ..render.spreadsheet import document_csv

        return document_csv(self._laid_out(self.locale(lang)))

    def to_latex(self, lang: str | None = None) -> str:
        """A LaTeX document with booktabs tables."""
        from ..render.latex import to_latex

        return to_latex(self._laid_out(self.locale(lang), "paper"))

    def to_docx(self, lang: str | None = None) -> bytes:
        """The content of a Word file. It needs python-docx."""
        from ..render.word import to_word

        locale = self.locale(lang)
        return to_word(self._laid_out(locale, "paper"), locale.lang)

    def writers(self) -> dict[str, Writer]:
        """The writer for each file ending, pictures aside."""
        return {
            ".html": self.to_html,
            ".json": self.to_json,
            ".md": self.to_markdown,
            ".txt": self.to_text,
            ".csv": self.to_csv,
            ".tex": self.to_latex,
            ".docx": self.to_docx,
        }

    def encode(self, ending: str, lang: str | None = None, **options: Any) -> bytes:
        """The content of a file with this ending. `options` are those of `presented` and, for a picture, `plot`."""
        from ..render.plots.style import PICTURE_ENDINGS

        plots, ending = hasattr(self, "plot"), ending.lower()
        if plots and ending in PICTURE_ENDINGS:
            from ..render.plots.canvas import picture

            style = {
                name: options.pop(name) for name in list(options) if name not in ("style", "digits", "notes")
            }
            shown = self.presented(**options).as_shown()
            if shown.presentation and shown.presentation.title is not None:
                style.setdefault("title", shown.presentation.title)
            return picture(lambda: shown.plot(lang=lang, **style), ending)  # type: ignore[attr-defined]
        if ending not in self.writers():
            endings = [*self.writers(), *(PICTURE_ENDINGS if plots else ())]
            raise InputError(f"This result is saved by a name that ends in one of {listing(endings, 16)}.")
        content = self.presented(**options).writers()[ending](lang)
        return (
            content
            if isinstance(content, bytes)
            else (content.rstrip("\n") + "\n").encode("utf-8", "backslashreplace")
        )

    def save(self, path: str | PathLike[str], *, lang: str | None = None, **options: Any) -> None:
        """Write the result, whole or not at all, and never over a file that it was read from.

        Args:
            path: Its ending names the format: .html, .json, .md, .txt, .csv, .tex or .docx; or .png, .svg, .pdf or
                .tiff for the picture.
            lang: "en" or "zh-TW".
            **options: `style`, `digits`, `title` and `notes`, as for `presented`. A picture takes those of `plot`.
        """
        from ..storage.writing import check_target, write

        target = check_target(path, self.meta.paths)
        write(target, self.encode(target.suffix, lang, **options))

    def __getstate__(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def __radd__(self, other: object) -> Self:
        """Lets `sum` work, which starts from 0."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __str__(self) -> str:
        """The text, with plain signs for those that standard output cannot encode."""
        from ..render.encoding import with_plain_signs

        return with_plain_signs(self.to_text(), getattr(sys.stdout, "encoding", None) or "utf-8")

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from ..render.html.page import to_fragment

        locale = self.locale()
        return to_fragment(self._laid_out(locale), locale)


def language(lang: str | None) -> str:
    """The language's standard tag, such as "zh-TW" for "zh_tw". An unknown one raises an InputError."""
    if lang in (None, "en"):
        return "en"
    from ..render.locale import Locale

    return Locale(lang).lang
