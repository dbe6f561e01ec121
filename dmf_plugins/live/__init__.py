"""Effects on a camera or a stream, sent on to a virtual camera or a stream."""

import typer

from dmf_core import hookimpl
from dmf_plugins.live.command import live


@hookimpl
def dmf_commands(app: typer.Typer) -> None:
    app.command()(live)
