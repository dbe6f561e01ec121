"""The default face tracker, on MediaPipe's models, and `dmf faces`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import typer

from dmf_core import hookimpl
from dmf_plugins.tracker.commands import faces

if TYPE_CHECKING:
    from dmf_core.interfaces import Tracker


@hookimpl
def dmf_trackers() -> Mapping[str, Callable[[], Tracker]]:
    from dmf_plugins.tracker.tracking import MeshTracker

    return {"mesh": MeshTracker}


@hookimpl
def dmf_commands(app: typer.Typer) -> None:
    app.command()(faces)
