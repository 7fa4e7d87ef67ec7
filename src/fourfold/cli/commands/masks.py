"""`fourfold masks`."""

from typing import Annotated, Any

import fourfold as ff

from ..arguments import Many, Option, Text, given, several
from ..command import Done, Task, command
from .matching_options import (
    Classes,
    Figures,
    Images,
    named_groups,
    report_or_comparison,
    truth_and_models,
    truth_first,
)
from .options import OWN, PICTURES, Groups

_ABOUT_PATHS = (
    "TRUTH and PRED are folders of masks, paired by file name, or single files. Several PRED are compared."
)


@command(Task.OTHER_OUTPUTS, without=["match"])
def masks(
    groups: Groups,
    classes: Classes,
    images: Images,
    figures: Figures,
    paths: Annotated[Many, Option("", _ABOUT_PATHS, "TRUTH PRED...", reads=True)] = None,
    ignore: Annotated[
        Many, Option(OWN, "Leave out the pixels with this true value, such as 255.", "VALUE")
    ] = None,
    colors: Annotated[
        Text, Option(OWN, "For colour masks: lines such as road,128,64,128.", "FILE", reads=True)
    ] = None,
    view: Annotated[Text, Option(PICTURES, "matrix, confused, errors, iou or groups.", "NAME")] = None,
) -> Done:
    """Segmentation: IoU and Dice of each class, the matrix of pixels, and the worst images.

    \b
    fourfold masks truth/ predicted/ --ignore 255
    """
    truth, models = truth_and_models(truth_first(paths), "fourfold masks truth/ predicted/")
    options: dict[str, Any] = {
        **given(ignore=several(ignore), colors=colors, **named_groups(groups), **vars(images)),
        **classes.options(),
        **figures.options(),
    }
    return report_or_comparison(
        [ff.masks(truth, model, **options) for model in models], models, figures, view
    )
