"""The default face tracker, on MediaPipe's models."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dmf_core.hooks import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Tracker


@hookimpl
def dmf_trackers() -> Mapping[str, Callable[[], Tracker]]:
    from dmf_plugins.tracker.tracking import MeshTracker

    return {"mesh": MeshTracker}
