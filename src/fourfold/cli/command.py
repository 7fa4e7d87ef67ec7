"""How a function becomes a command."""

import inspect
from collections.abc import Callable, Collection, Iterator
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, NamedTuple, get_args

import click

from .arguments import Option, to_click
from .outputs import Outputs
from .progress import progress

STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
"""The exit status of each verdict."""


class Task(Enum):
    """The headings under which `fourfold --help` lists the commands."""

    EVALUATE = "Evaluate a model"
    DIAGNOSE = "Find where it fails"
    DECIDE = "Compare and decide"
    LABEL = "Plan and check the labelling"
    OTHER_OUTPUTS = "Evaluate other kinds of output"
    LOOK_UP = "Look up"


class Done(NamedTuple):
    """What a command made, its exit status, and any options for its picture."""

    result: Any
    status: int = 0
    style: dict[str, Any] | None = None


class Command(click.Command):
    """A function as a command. See `command`."""

    def __init__(self, function: Callable[..., Done], task: Task, without: Collection[str]) -> None:
        self.function, self.task = function, task
        parameters = [x for x in (*_options_of(function), *_options_of(Outputs)) if x.name not in without]
        self.options: dict[str, Option] = {x.name: get_args(x.annotation)[1] for x in parameters}
        about_arguments = [option.text for option in self.options.values() if not option.panel]
        super().__init__(
            function.__name__,
            callback=self._run,
            help="\n\n".join([inspect.getdoc(function) or "", *filter(None, about_arguments)]),
            params=[to_click(parameter) for parameter in parameters],
        )

    def _run(self, **typed: Any) -> int:
        values: dict[str, Any] = {
            name: list(x) or None if isinstance(x, tuple) else x for name, x in typed.items()
        }
        read = [values[name] for name, option in self.options.items() if option.reads and values[name]]
        outputs: Outputs = _call(Outputs, values)
        outputs.check([path for x in read for path in (x if isinstance(x, list) else [x])])
        with progress():
            done: Done = _call(self.function, values)
        outputs.deliver(done.result, **(done.style or {}))
        return done.status

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the options under their headings."""
        for panel in dict.fromkeys(option.panel for option in self.options.values() if option.panel):
            records = [
                x.get_help_record(ctx) for x in self.params if self.options[x.name or ""].panel == panel
            ]
            with formatter.section(panel):
                formatter.write_dl([record for record in records if record])


def command(task: Task, without: Collection[str] = ()) -> Callable[[Callable[..., Done]], Command]:
    """Make a command of a function, whose docstring is its help.

    Each parameter is either `Annotated[type, Option(...)]` or a dataclass of such fields, such as `Inputs`.
    Every command also gets the options of `Outputs`. It lacks those that `without` names.
    """
    return lambda function: Command(function, task, without)


def _options_of(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    """The function's own options, then those of each dataclass that it takes."""
    parameters = inspect.signature(function).parameters.values()
    yield from (x for x in parameters if not is_dataclass(x.annotation))
    for parameter in parameters:
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            yield from _options_of(parameter.annotation)


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    """Call the function with the values of its options, building each dataclass that it takes."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        kind = parameter.annotation
        if isinstance(kind, type) and is_dataclass(kind):
            arguments[name] = _call(kind, values)
        elif name in values:
            arguments[name] = values[name]
    return function(**arguments)
