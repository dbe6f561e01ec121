"""`dmf studio`: editing and making effects in the browser."""

import typer

from dmf_core import hookimpl
from dmf_plugins.studio import commands


@hookimpl
def dmf_commands(app: typer.Typer) -> None:
    app.command()(commands.studio)
