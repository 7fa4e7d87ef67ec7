"""The `fourfold` command, which holds the others."""

from importlib import import_module

import click

from .. import __version__
from .command import Command, Task
from .commands import NAMES


def load(name: str) -> Command:
    """A command, whose file is imported only now."""
    found: Command = getattr(import_module(f".commands.{name}", __package__), name)
    return found


class _ByTask(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Command | None:
        return load(cmd_name) if cmd_name in NAMES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, NAMES))
        for task in Task:
            rows = [
                (name.ljust(width), load(name).get_short_help_str(90))
                for name in NAMES
                if load(name).task is task
            ]
            if rows:
                with formatter.section(task.value):
                    formatter.write_dl(rows)


@click.group(
    cls=_ByTask,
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
    fourfold FILE --truth COL --pred COL      name the columns
    fourfold FILE --positive LABEL            name the class to be found
    fourfold FILE --lang zh-TW                report in Traditional Chinese
    fourfold report --help                    all the options
    """
