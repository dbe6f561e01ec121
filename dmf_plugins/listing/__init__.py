"""Lists and describes the installed effects."""

import typer

from dmf_core import hookimpl
from dmf_plugins.listing.commands import list_command, show_command


@hookimpl(trylast=True)  # which adds them first, so that no other plugin takes their names
def dmf_commands(effects: typer.Typer) -> None:
    effects.command("list")(list_command)
    effects.command("show")(show_command)
