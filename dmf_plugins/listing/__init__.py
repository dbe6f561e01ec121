"""Lists and describes the installed effects."""

import typer

from dmf_core import hookimpl
from dmf_plugins.listing.commands import list_command, show_command


@hookimpl
def dmf_commands(effects: typer.Typer) -> None:
    effects.command("list")(list_command)
    effects.command("show")(show_command)
