"""Builds the command line from the core's commands and the plugins', and runs it."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from threading import Timer
from typing import Annotated, cast

import pluggy
import typer
from typer.core import TyperGroup
from typer.main import get_command, get_group

from dmf_core.cli.output import complain, say
from dmf_core.errors import DmfError
from dmf_core.plugins import contained, implementations

INTERRUPTED = 130
START_SECONDS = 1.5
HELP = """Face effects for photos and video.

\b
Try:
  dmf effects list
  dmf apply clip.mp4 --effect burning-fire
  dmf apply --help
"""
EFFECTS_HELP = """List, install, make and publish effects.

\b
dmf effects list
dmf effects show burning-fire
"""


def build_app() -> TyperGroup:
    app, effects = _typer(HELP, completion=True), _typer(EFFECTS_HELP)
    app.callback()(_options)
    groups = {"app": cast(TyperGroup, get_command(app)), "effects": get_group(effects)}
    groups["app"].add_command(groups["effects"], "effects")
    for hook in implementations("dmf_commands"):
        with contained(hook.plugin_name):
            _add_commands(hook, groups)
    return groups["app"]


def main(arguments: Sequence[str] | None = None) -> None:
    """Run `dmf`, and exit."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle ones spin, from the moment that NumPy loads
    _spare_the_start()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows can't take every script
    try:
        build_app()(arguments, prog_name="dmf")
    except (DmfError, OSError) as error:
        complain(error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


@cache
def _spare_the_start() -> None:
    """Imports make many objects that stay. Searching them for cycles, then or at the exit, is wasted."""
    resume = Timer(START_SECONDS, gc.enable)
    resume.daemon = True
    resume.start()
    gc.disable()
    atexit.register(gc.freeze)


def _typer(description: str | None = None, completion: bool = False) -> typer.Typer:
    # Plain help: rich's is slow to import and reads brackets as markup.
    return typer.Typer(
        help=description, no_args_is_help=True, add_completion=completion, rich_markup_mode=None
    )


def _add_commands(hook: pluggy.HookImpl, groups: dict[str, TyperGroup]) -> None:
    # Typer finds a bad signature only as it builds a group, so each plugin's are built apart.
    apps = {name: _typer() for name in hook.argnames}
    hook.function(*apps.values())
    added = {name: get_group(app).commands for name, app in apps.items()}
    if taken := [command for name in added for command in added[name] if command in groups[name].commands]:
        raise ValueError(f"the command {taken[0]} exists already")
    for name, commands in added.items():
        groups[name].commands.update(commands)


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
