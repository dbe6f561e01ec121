"""`dmf eval`: how consistent an edited video is, and whether it earned that honestly."""

import typer

from dmf_core import hookimpl
from dmf_plugins.evaluation.commands import evaluate_command


@hookimpl
def dmf_commands(app: typer.Typer) -> None:
    app.command("eval")(evaluate_command)
