"""What a report asks of each of its sections."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from ...analysis.intervals.estimator import METHODS, Estimate
from ...analysis.matrix.findings import ranked
from ...analysis.matrix.summary import Summary
from ...core.counts import Counts
from ...core.errors import one_of
from ...core.meta import Note
from ...read.options import as_list
from ...render.document import Block
from ...render.locale import Locale
from ...stats.levels import check_level

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..matrix_methods import MatrixMethods


class Settings(NamedTuple):
    """What the user asked of a report: further metrics, and the level and method of its intervals."""

    metrics: tuple[str, ...] = ()
    level: float = 0.95
    method: str = "auto"

    @classmethod
    def checked(cls, metrics: Any, level: float, method: str) -> Settings:
        one_of("method", method, METHODS)
        return cls(() if metrics is None else tuple(as_list(metrics)), check_level(level), method)


class PlotRequest(NamedTuple):
    """A call of `Report.plot`, with that report's matrix and summary. `style` has the further options."""

    view: str
    metric: str | None
    ax: Axes | None
    style: Mapping[str, Any]
    locale: Locale
    whole: MatrixMethods
    summary: Summary

    def draw_intervals(self, rows: Iterable[tuple[str, float, float, float]], title: str) -> Axes:
        """Draw each (name, value, low, high) on a line of its own."""
        from ...render.plots.intervals import interval_plot

        return interval_plot(rows, title, self.locale, self.ax, **self.style)


class Section:
    """A frozen record that is worked out once, and gives its findings, figures and blocks."""

    quotes_data: ClassVar[bool] = False
    """Whether its blocks show any of the data itself, such as words or file names, which a page then says."""

    overrules: ClassVar[frozenset[str]] = frozenset()
    """The codes of the findings that do not hold in a report with this section."""

    views: ClassVar[tuple[str, ...]] = ()
    """The values of `view=` that its `plot` draws."""

    if_absent: ClassVar[str] = ""
    """The error for a user who asks a report for this section's figures or pictures, when it has none."""

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        """The section for these counts, or None where they hold nothing for it."""
        return None

    @classmethod
    def restore(cls, record: Mapping[str, Any]) -> Self | None:
        """From a saved report, for a section that needs the rows and so cannot be worked out again."""
        return None

    def for_positive(self, counts: Counts, settings: Settings) -> Self:
        """The section for the same rows under the positive class of `counts`, which a page can switch to."""
        return self.of(counts, settings) or self

    @property
    def findings(self) -> Sequence[Note]:
        return ()

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        """Figures to add to the report's own."""
        return {}

    def figures(self, locale: Locale) -> dict[str, Any]:
        """Further keys of the report's JSON."""
        return {}

    def lead(self, locale: Locale) -> Iterable[Block]:
        """Blocks that go at the top of the report, before the matrix."""
        return ()

    def blocks(self, locale: Locale, brief: bool) -> Iterable[Block]:
        """For a terminal. With `brief`, only a few lines."""
        return ()

    def page_blocks(self, locale: Locale) -> Iterable[Block]:
        return self.blocks(locale, brief=False)

    def paper_blocks(self, locale: Locale) -> Iterable[Block]:
        return self.blocks(locale, brief=False)

    def plot(self, request: PlotRequest) -> Axes:
        """Draw one of `views`."""
        raise NotImplementedError


def lead_blocks(sections: Iterable[Section], locale: Locale) -> list[Block]:
    return [block for section in sections for block in section.lead(locale)]


def with_sections(summary: Summary, sections: Sequence[Section]) -> Summary:
    """The matrix's summary with the sections' metrics and findings added."""
    metrics = {name: x for section in sections for name, x in section.metrics.items()}
    findings = [*summary.findings, *(finding for section in sections for finding in section.findings)]
    overruled = {code for section in sections for code in section.overrules}
    return summary._replace(
        metrics={**summary.metrics, **metrics},
        findings=ranked(finding for finding in findings if finding.code not in overruled),
    )
