"""What the tabs share: events whose errors appear as text."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr

from dmf_core import DmfError
from dmf_plugins.studio.job import Cancelled
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.visit import Visit
from dmf_plugins.studio.widgets import note
from dmf_plugins.studio.wording import for_page

Changes = dict[Any, Any]  # new values or updates, by component


class Event:
    """One call from a page: its visit, the values of its inputs, and its progress bar."""

    def __init__(self, visit: Visit, values: Changes, bar: gr.Progress) -> None:
        self.visit, self._values, self._bar = visit, values, bar

    def text(self, component: Any) -> str:
        return str(self._values[component] or "")

    def number(self, component: Any) -> float:
        value = self._values[component]
        if not isinstance(value, int | float):
            raise DmfError(f"{component.label} must be a number.")
        return value

    def progress(self, stage: str, share: float) -> None:
        self.visit.touch()
        self._bar(min(share, 1), stage)


class Tab:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio

    def action(
        self,
        act: Callable[[Event], Changes],
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        says: gr.HTML,
        *,
        queue: str | None = None,
        at_once: int = 1,
        bar: bool = False,
    ) -> dict[str, Any]:
        """Arguments for a listener. Problems go to `says`, and actions in one `queue` take turns."""

        def handle(request: gr.Request, progress: gr.Progress = gr.Progress(), *values: Any) -> Changes:  # noqa: B008
            try:
                visit = self.studio.visits.of(request.session_hash)
                return act(Event(visit, dict(zip(inputs, values, strict=True)), progress)) or gr.skip()
            except Cancelled:
                return gr.skip()
            except (DmfError, OSError) as error:
                return {says: note(for_page(error, self.studio.visits.folder), problem=True)}
            except Exception:
                traceback.print_exc()
                return {says: note("That failed. The studio's terminal says why.", problem=True)}

        handle.__name__ = act.__name__
        return {
            "fn": handle,
            "inputs": list(inputs),
            "outputs": list(dict.fromkeys([*outputs, says])),
            "queue": queue is not None,
            "concurrency_id": queue,
            "concurrency_limit": at_once,
            "show_progress": "full" if bar else "hidden",
            "show_progress_on": says,
            "api_visibility": "private",
        }
