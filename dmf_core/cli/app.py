"""Builds the command line from the core's commands and the plugins', and runs it."""

import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from dmf_core.cli.apply import apply
from dmf_core.cli.effects import list_command, show_command
from dmf_core.cli.output import complain, say
from dmf_core.errors import DmfError
from dmf_core.plugins import call_each

INTERRUPTED = 130
HELP = """Face effects for photos and video.

\b
Try:
  dmf effects list
  dmf apply clip.mp4 --effect burning-fire
"""


def build_app() -> typer.Typer:
    # Plain help: rich's takes a third of the time that the command may, and reads brackets as markup.
    app = typer.Typer(
        help=HELP,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    effects = typer.Typer(help="List, install, make and publish effects.", no_args_is_help=True)
    app.callback()(_options)
    app.command()(apply)
    app.add_typer(effects, name="effects")
    effects.command("list")(list_command)
    effects.command("show")(show_command)
    call_each("dmf_commands", app=app, effects=effects)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run `dmf`, and exit."""
    try:
        build_app()(arguments, prog_name="dmf")
    except (DmfError, OSError) as error:
        complain(error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"dmf {version('dmf-core')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Holds the options that come before a command."""
