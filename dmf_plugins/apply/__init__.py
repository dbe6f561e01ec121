"""`dmf apply`."""

import typer

from dmf_core import hookimpl
from dmf_plugins.apply.command import apply


@hookimpl
def dmf_commands(app: typer.Typer) -> None:
    app.command()(apply)
