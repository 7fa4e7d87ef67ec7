"""Running a command: exit statuses and messages."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import warnings

import click

from ..core.errors import InputError, quote, suggestion
from ..render.encoding import PLAIN
from .app import app, load
from .commands import NAMES
from .inputs import piped

BAD_INPUT, CRASH = 2, 70
_TOP_LEVEL = ("--help", "-h", "--version")
_HOW_TO_START = " To evaluate a file, run fourfold FILE. fourfold --help lists the other commands."


def as_flags(message: str) -> str:
    """A message written for Python, in the command line's terms. What it quotes of the user's stays as it is."""

    def flag(found: re.Match[str]) -> str:
        if found["option"]:
            return f"--{found['option']}" + (
                f" {found['value']}" if found["value"] else " " * bool(found["more"])
            )
        return f"`fourfold {found['call']}`" if found["call"] else found[0]

    message = re.sub(r"\bid=\['([^\]]*)'\]", lambda found: "--id " + found[1].replace("', '", ","), message)
    message = re.sub(
        r"\baliases=\{((?:'[^']*': None(?:, )?)+)\}",
        lambda found: "--aliases '" + found[1].replace("': None", "=").replace(", '", ",")[1:] + "'",
        message,
    )
    names = "|".join({str(x.name) for name in NAMES for x in load(name).params})
    option = rf"(?P<option>{names})=(?:[\"'](?P<value>[\w.-]+)[\"']|(?=(?P<more>[\w\[{{]))|)"
    return re.sub(
        rf"(?<!\w)(?:'[^']*'|{option}|(?P<call>multilabel|compare|curves)\(\)(?!\.))", flag, message
    )


def say(kind: str, message: object) -> None:
    """Write an error or a warning to standard error, if there is one to write to."""
    from ..render.locale import visible

    with contextlib.suppress(OSError):
        click.echo(f"fourfold: {kind}: {visible(as_flags(str(message)))}", err=True)


def run(arguments: list[str]) -> int:
    """The exit status. With no command's name first, the command is `report`."""
    arguments = arguments or ["report" if piped() else "--help"]
    if arguments[0] not in (*NAMES, *_TOP_LEVEL):
        if arguments[0].isalpha() and not os.path.exists(arguments[0]):
            fix = suggestion(arguments[0], NAMES) or _HOW_TO_START
            say("error", f"There is no file or command {quote(arguments[0])}.{fix}")
            return BAD_INPUT
        arguments = ["report", *arguments]
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Line ends are written as they are: on Windows, a CSV's would otherwise be translated twice.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors=PLAIN, newline="\n")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            warnings.filterwarnings(
                "ignore", ".* have no true label|This data cannot show"
            )  # the result says so
            return app.main(arguments, "fourfold", standalone_mode=False, windows_expand_args=False) or 0
    except click.ClickException as error:
        say("error", f"{error.format_message()} See --help.")
        return BAD_INPUT
    except click.Abort:
        raise KeyboardInterrupt from None
    except (InputError, OSError) as error:
        say("error", error)
        return BAD_INPUT
    except MemoryError:
        say(
            "error",
            "There is not enough memory for this input. Split it, save each part as .json, and add those up.",
        )
        return BAD_INPUT
    except Exception:
        import traceback

        traceback.print_exc()
        return CRASH  # not 1, which would read as a model that failed its check
