"""What the Edit tab does once Render is pressed."""

import gradio as gr

from dmf_core import OutputOptions
from dmf_plugins.studio.edit_actions import EditActions, footage_of
from dmf_plugins.studio.editing import write_unedited
from dmf_plugins.studio.tab import Changes, Event
from dmf_plugins.studio.visits import FULL
from dmf_plugins.studio.widgets import note
from dmf_plugins.studio.wording import summary


class RenderActions(EditActions):
    def begin_render(self, event: Event) -> Changes:
        event.visit.rendering = event.visit.rendering.successor()
        return {**self._busy(True), self.page.status: note("Waiting for a turn…")}

    def render(self, event: Event) -> Changes:
        visit, footage, editor = event.visit, footage_of(event), self._editor(event)
        progress = self._progress(event, visit.rendering, "Rendering")
        output = visit.new_file(f"{footage.path.stem}-{editor.label}{footage.result_suffix}")
        options = OutputOptions(end=None if footage.is_photo else self._end, codec=footage.result_codec)
        with visit.discarding_on_error(output):
            report = editor.apply_file(footage.path, output, options, progress)
        link = visit.offer("result", output)
        before = visit.offer_picture("before", footage.still(0)) if footage.is_photo else None
        return {
            self.page.viewer: {"before": before, "after": link, "video": not footage.is_photo},
            self.page.status: note(summary(report), link=link, label="Download"),
        }

    def end_render(self, _: Event) -> Changes:
        return self._busy(False)

    def turn_away(self, _: Event) -> Changes:
        return {self.page.status: note(FULL, problem=True)}

    def cancel_render(self, event: Event) -> Changes:
        event.visit.rendering.cancel()
        return {**self._busy(False), self.page.status: note("Cancelled.")}

    def add_before(self, event: Event) -> Changes:
        """After the render, so that the download need not wait for it."""
        visit, footage = event.visit, event.visit.footage
        if not footage or footage.is_photo or not visit.kept("result"):
            return {}
        if not (copy := visit.kept("unedited")):
            with visit.discarding_on_error(copy := visit.new_file("before.mp4")):
                write_unedited(
                    footage.path, copy, self._end, self._progress(event, visit.rendering, "Comparing")
                )
        return {self.page.viewer: gr.update(unedited=visit.offer("unedited", copy))}

    @property
    def _end(self) -> float | None:
        """A sound track may go on for hours after a picture that is within the limit."""
        return self.limits.seconds + 1 if self.studio.options.audience else None

    def _busy(self, busy: bool) -> Changes:
        return {self.page.render: gr.update(visible=not busy), self.page.cancel: gr.update(visible=busy)}
