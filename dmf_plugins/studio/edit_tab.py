"""Which event of the Edit tab does what."""

from typing import Any

import gradio as gr

from dmf_plugins.studio.edit_actions import EditActions
from dmf_plugins.studio.studio import Studio


class EditTab(EditActions):
    def __init__(self, studio: Studio, blocks: gr.Blocks) -> None:
        super().__init__(studio)
        page = self.page
        self._look = [page.gallery, page.prompt, page.strength, page.which, page.faces]
        self.then_preview(
            blocks.load(**self.action(self.fill_gallery, [], [page.gallery, page.prompt], page.hint))
        )
        self._connect_footage()
        self._connect_controls()
        self._connect_render()

    def then_preview(self, event: Any) -> None:
        event.then(**self._previewing)

    @property
    def _previewing(self) -> dict[str, Any]:
        page = self.page
        action = self.action(
            self.show_preview, [*self._look, page.moment], [page.viewer], page.hint, queue="preview"
        )
        return {**action, "trigger_mode": "always_last"}

    def _connect_footage(self) -> None:
        page = self.page
        shown = [page.sources, page.drop, page.viewer, page.moment, page.which, page.faces, page.render]
        for triggers, act in (
            ([page.drop.upload, page.camera.upload], self.show_footage),
            ([page.drop.select], self.take_sample),
        ):
            self.then_preview(
                gr.on(triggers, **self.action(act, [], shown, page.status), trigger_mode="always_last")
            )

    def _connect_controls(self) -> None:
        page = self.page
        gr.on([page.strength.input, page.moment.input, page.faces.input], **self._previewing)
        self.then_preview(page.gallery.input(None, outputs=page.prompt, js="() => ''"))
        self.then_preview(
            page.prompt.submit(**self.action(self.read_prompt, [page.prompt], [page.gallery], page.hint))
        )
        listing = self.action(self.list_faces, [page.which], [page.faces], page.hint, queue="faces", bar=True)
        self.then_preview(page.which.input(**listing, trigger_mode="always_last"))

    def _connect_render(self) -> None:
        page = self.page
        buttons = [page.render, page.cancel]
        begun = page.render.click(**self.action(self.begin_render, [], buttons, page.status))
        render = begun.then(
            **self.action(self.render, self._look, [page.viewer], page.status, queue="render", bar=True)
        )
        ended = render.then(**self.action(self.end_render, [], buttons, page.status))
        ended.then(**self.action(self.add_before, [], [page.viewer], page.hint, queue="compare"))
        page.cancel.click(**self.action(self.cancel_render, [], buttons, page.status), cancels=[render])
