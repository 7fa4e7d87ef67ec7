"""Options that the commands for entities, boxes and masks share."""

from dataclasses import dataclass
from typing import Annotated, Any

import fourfold as ff

from ...core.errors import InputError, warn
from ..arguments import Many, Option, Text, given, metric_names, several
from ..command import Done
from ..inputs import file_or_pairs
from .options import Groups, Heatmap, Level, Method, Metrics
from .steps import file_names

_CLASSES, _IMAGES = "Classes", "Images"


@dataclass(frozen=True)
class Classes:
    names: Annotated[
        Text, Option(_CLASSES, "Each id's name: a file, or 0=road,1=car.", "FILE", reads=True)
    ] = None
    labels: Annotated[Many, Option(_CLASSES, "The order of the classes.", "A,B,...")] = None
    positive: Annotated[Text, Option(_CLASSES, "The class of most interest.", "LABEL")] = None
    background: Annotated[Text, Option(_CLASSES, "The class that is in no average.", "LABEL")] = None
    aliases: Annotated[
        Text, Option(_CLASSES, "Classes to count as one: a file, or PERSON=PER.", "FILE", reads=True)
    ] = None
    match: Annotated[Text, Option(_CLASSES, "Of spellings: auto (default), exact or loose.", "HOW")] = None
    encoding: Annotated[Text, Option("Files", "Of text files, if not UTF-8.", "NAME")] = None

    def options(self) -> dict[str, Any]:
        """As Python takes them."""
        parsed = {name: file_or_pairs(getattr(self, name), name) for name in ("names", "aliases")}
        return given(**vars(self) | parsed | {"labels": several(self.labels)})


@dataclass(frozen=True)
class Images:
    data: Annotated[
        Text,
        Option(_IMAGES, "A table with a row for each image, for --by and --cluster.", "FILE", reads=True),
    ] = None
    id: Annotated[Text, Option(_IMAGES, "Its column of image ids or file names.", "COL")] = None
    cluster: Annotated[Text, Option(_IMAGES, "Images that belong together (patient, video).", "COL")] = None
    weight: Annotated[Text, Option(_IMAGES, "Each image's sampling weight.", "COL")] = None


@dataclass(frozen=True)
class Figures(Heatmap):
    metric: Metrics = None
    level: Level = None
    method: Method = None

    def options(self) -> dict[str, Any]:
        """As Python takes them."""
        return given(metrics=metric_names(self.metric), level=self.level, method=self.method)


def named_groups(groups: Groups) -> dict[str, Any]:
    """--by and --bins. In Python, a plain list would be each sentence's or image's group."""
    options = given(**groups.options())
    return options | {"by": {name: name for name in options["by"]}} if "by" in options else options


def truth_first(paths: Many) -> list[str]:
    """The paths as given or, as for tables, led by the one whose name says that it is the truth."""
    from ...read.roles.truth_file import by_path

    if not paths:
        return []
    said = by_path(paths)
    if at := said.index(max(said)):
        warn(f"Going by the names, {paths[at]} is taken as the truth and {paths[0]} as predictions.")
    return [paths[at], *paths[:at], *paths[at + 1 :]]


def truth_and_models(paths: Many, usage: str) -> tuple[str, list[str]]:
    """The first path, and the others."""
    if paths is None or len(paths) < 2:
        raise InputError(f"Name the truth and then the predictions, as in `{usage}`.")
    return paths[0], paths[1:]


def report_or_comparison(reports: list[Any], names: list[str], figures: Figures, view: Text) -> Done:
    """One model's report, or several models compared by the first --metric."""
    if len(reports) == 1:
        return Done(reports[0], style=figures.style(view))
    if len(metrics := metric_names(figures.metric) or []) > 1:
        raise InputError("Models are compared by one --metric.")
    settings = given(metric=next(iter(metrics), None), level=figures.level)
    return Done(ff.compare(*reports, models=file_names(names), **settings))
