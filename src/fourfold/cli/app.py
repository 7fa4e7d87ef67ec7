"""The `fourfold` command, and how a function becomes one of its subcommands."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, NamedTuple

import click

from .. import __version__
from .arguments import Command, Option, Text
from .inputs import Inputs
from .outputs import Outputs
from .progress import progress

_FILES = (
    "FILE is CSV, TSV, Parquet, Arrow, JSON Lines, JSON, xlsx, .npy, a saved result, or - for standard input. "
    "Several files add up; a file of truth and one of predictions are joined."
)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit status: 0 done or pass, 1 fail, 2 bad input or usage, 3 inconclusive.",
    subcommand_metavar="[COMMAND] FILE... [ARGS]",
)
@click.version_option(__version__, message="fourfold %(version)s")
def app() -> None:
    """How good a classifier is, how sure that is, where it fails and whether to ship it.

    \b
    fourfold predictions.csv                  report on true labels and predictions
    fourfold predictions.csv -o report.html   and save a page to hand over
    fourfold FILE --truth COL --pred COL --positive LABEL --lang zh-TW
    fourfold report --help                    all the options
    """


class Done(NamedTuple):
    """What a command made, its exit status, and any options for its picture."""

    result: Any
    status: int = 0
    style: dict[str, Any] | None = None


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def command(function: Callable[..., Done]) -> None:
    """Register a function of (inputs, own options). It also gets the options of `Inputs` and `Outputs`."""

    def run(**typed: Any) -> int:
        given: Any = {
            name: list(value) or None if isinstance(value, tuple) else value for name, value in typed.items()
        }
        inputs = Inputs(**{field.name: given.pop(field.name) for field in fields(Inputs)})
        outputs = Outputs(**{field.name: given.pop(field.name) for field in fields(Outputs)})
        outputs.check([*inputs.protected, *filter(None, [given.get("baseline")])])
        with progress():
            done = function(inputs, **given)
        outputs.deliver(done.result, **(done.style or {}))
        return done.status

    parameters = [*_parameters(function)[1:], *_parameters(Inputs), *_parameters(Outputs)]
    app.add_command(Command(function.__name__, run, f"{inspect.getdoc(function)}\n\n{_FILES}", parameters))


def metrics(
    name: Annotated[Text, Option("", "", "[NAME]")] = None,
    format: Annotated[str, Option("Output", "text (default), json, md or html.", "FORMAT")] = "text",
    lang: Annotated[Text, Option("Output", "en (default) or zh-TW.", "LANG")] = None,
) -> None:
    from ..api.reference import Reference

    outputs = Outputs(format, None, lang)
    outputs.check([])
    outputs.deliver(Reference._of(_name=name))


app.add_command(
    Command("metrics", metrics, "List the metrics, or show one by any of its names.", _parameters(metrics))
)
