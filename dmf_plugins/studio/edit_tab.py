"""Which event of the Edit tab does what."""

from typing import Any

import gradio as gr

from dmf_plugins.studio.render_actions import RenderActions
from dmf_plugins.studio.studio import Studio

PREVIEWS_AT_ONCE = 3


class EditTab(RenderActions):
    def __init__(self, studio: Studio, blocks: gr.Blocks) -> None:
        super().__init__(studio)
        page = self.page
        self._look = [page.gallery, page.prompt, page.strength, page.which, page.faces]
        self._shown = [
            page.sources,
            page.drop,
            page.viewer,
            page.moment,
            page.which,
            page.faces,
            page.search,
            page.render,
        ]
        self.then_preview(
            blocks.load(**self.action(self.fill_gallery, [], [page.gallery, page.prompt], page.hint))
        )
        self._connect_footage()
        self._connect_controls()
        self._connect_render()

    def then_preview(self, event: Any) -> None:
        event.then(**self._previewing)

    def with_sample(self, listen: Any) -> None:
        """Preview on the upload or, if there is none, on a sample."""
        self.then_preview(listen(**self.action(self.take_sample, [], self._shown, self.page.status)))

    @property
    def _previewing(self) -> dict[str, Any]:
        page = self.page
        action = self.action(
            self.show_preview,
            [*self._look, page.moment],
            [page.viewer, page.notes, page.camera_notes],
            page.hint,
            queue="preview",
            at_once=PREVIEWS_AT_ONCE,
        )
        return {**action, "trigger_mode": "always_last"}

    def _connect_footage(self) -> None:
        page = self.page
        showing = self.action(self.show_footage, [], self._shown, page.status)
        self.then_preview(
            gr.on([page.drop.upload, page.camera.upload], **showing, trigger_mode="always_last")
        )
        self.with_sample(page.drop.select)

    def _connect_controls(self) -> None:
        page = self.page
        gr.on(
            [page.strength.input, page.moment.input, page.faces.input, page.camera.play], **self._previewing
        )
        self.then_preview(page.gallery.input(None, outputs=page.prompt, js="() => ''"))
        reading = self.action(self.read_prompt, [page.prompt], [page.gallery], page.hint)
        self.then_preview(page.prompt.submit(**reading))
        listing = self.action(
            self.list_faces, [page.which], [page.faces], page.search, queue="faces", bar=True
        )
        self.then_preview(page.which.input(**listing, trigger_mode="always_last"))

    def _connect_render(self) -> None:
        page = self.page
        buttons = [page.render, page.cancel]
        begun = page.render.click(**self.action(self.begin_render, [], buttons, page.status))
        render = begun.then(
            **self.action(self.render, self._look, [page.viewer], page.status, queue="render", bar=True)
        )
        render.failure(**self.action(self.turn_away, [], [], page.status))
        ended = render.then(**self.action(self.end_render, [], buttons, page.status))
        ended.then(**self.action(self.add_before, [], [page.viewer], page.hint, queue="compare"))
        page.cancel.click(**self.action(self.cancel_render, [], buttons, page.status), cancels=[render])
