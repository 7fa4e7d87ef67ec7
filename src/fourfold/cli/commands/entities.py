"""`fourfold entities`."""

from typing import Annotated, Any

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Many, Option, Text, given, several
from ..command import Done, Task, command
from ..inputs import piped
from .matching_options import Classes, Figures, named_groups, report_or_comparison, truth_first
from .options import OWN, PICTURES, Groups

_COLUMNS = "Columns"
_ABOUT_FILES = (
    "FILE is a CoNLL file, a table of tags, or JSON with tags or character spans. One file holds both sides; "
    "of several, the first is the truth, unless the names say otherwise, and each of the others is a model."
)


@command(Task.OTHER_OUTPUTS)
def entities(
    groups: Groups,
    classes: Classes,
    figures: Figures,
    files: Annotated[Many, Option("", _ABOUT_FILES, "FILE...", reads=True)] = None,
    strict: Annotated[
        bool, Option(OWN, "Count only well-formed entities, as seqeval's strict mode.")
    ] = False,
    scheme: Annotated[Text, Option(OWN, "IOB1, IOB2, IOE2, BIOES, BILOU, BMES or IO.", "NAME")] = None,
    examples: Annotated[int | None, Option(OWN, "Show this many errors of each kind.", "N")] = None,
    ignore: Annotated[
        Many, Option(OWN, "Skip tokens with this true tag, or entities of this type.", "TAG")
    ] = None,
    truth: Annotated[
        Text, Option(_COLUMNS, "The true tags. In CoNLL, the last but one column.", "COL")
    ] = None,
    pred: Annotated[Many, Option(_COLUMNS, "The predicted tags. Repeat it to compare models.", "COL")] = None,
    sentence: Annotated[Many, Option(_COLUMNS, "Numbers the sentences.", "COL,...")] = None,
    tokens: Annotated[Text, Option(_COLUMNS, "The words, for --examples.", "COL")] = None,
    cluster: Annotated[Text, Option(_COLUMNS, "Sentences that belong together (document).", "COL")] = None,
    weight: Annotated[Text, Option(_COLUMNS, "Each sentence's sampling weight.", "COL")] = None,
    view: Annotated[Text, Option(PICTURES, "matrix, confused, errors or groups.", "NAME")] = None,
) -> Done:
    """Named entities: precision, recall and F1 of whole entities, and their kinds of error.

    \b
    fourfold entities output.conll --examples 3
    fourfold entities tags.csv --truth gold --pred old --pred new
    """
    if not files and not piped():
        raise InputError("Name a FILE of tags, as in `fourfold entities output.conll`.")
    first, *others = truth_first(files) or ["-"]
    if others and (truth or pred):
        raise InputError(
            "--truth and --pred name the columns of one file that holds both sides. Leave them out."
        )
    options: dict[str, Any] = {
        **given(scheme=scheme, examples=examples, ignore=several(ignore), sentence=several(sentence)),
        **given(tokens=tokens, cluster=cluster, weight=weight, **named_groups(groups)),
        **classes.options(),
        **figures.options(),
    }
    columns: list[Any] = several(pred) or [None]
    reports = [ff.entities(first, other, strict=strict, **options) for other in others] or [
        ff.entities(truth, column, data=first, strict=strict, **options) for column in columns
    ]
    return report_or_comparison(reports, others or columns, figures, view)
