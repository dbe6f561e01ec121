"""Which event of the Create tab does what."""

import gradio as gr

from dmf_core.effects.effect import load_effect
from dmf_plugins.studio.create_actions import CreateActions
from dmf_plugins.studio.edit_layout import cards
from dmf_plugins.studio.edit_tab import EditTab
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tab import Changes, Event

SHAPE_STICKER = """(width, turn) => {
    document.body.style.setProperty('--sticker-width', width);
    document.body.style.setProperty('--sticker-turn', turn + 'deg');
}"""


class CreateTab(CreateActions):
    def __init__(self, studio: Studio, tabs: gr.Tabs, tab: gr.Tab, edit: EditTab) -> None:
        super().__init__(studio)
        self._tabs, self._edit = tabs, edit
        page = self.page
        self._placing = [page.place, page.width, page.rotate, page.depth, page.facing]
        self._connect_art(tab)
        self._connect_training()

    def try_it(self, event: Event) -> Changes:
        edit, project = self._edit.page, event.visit.trained
        if not project:
            return {}
        gallery = gr.update(value=load_effect(project).name, cards=cards(self.studio.catalog))
        return {self._tabs: gr.Tabs(selected="edit"), edit.gallery: gallery, edit.prompt: ""}

    def _connect_art(self, tab: gr.Tab) -> None:
        page, sides = self.page, list(self.page.sides.values())
        gr.on(
            [tab.select, page.width.change, page.rotate.change],
            None,
            [page.width, page.rotate],
            js=SHAPE_STICKER,
        )
        angles = self.action(self.show_angles, self._placing, [page.angles], page.hint, queue="angles")
        showing = self.action(self.show_sticker, [], [page.place, page.sticker], page.hint)
        gr.on([tab.select, page.sticker.upload], **showing, trigger_mode="always_last").then(
            **angles, trigger_mode="always_last"
        )
        gr.on([control.input for control in self._placing], **angles, trigger_mode="always_last")
        counting = self.action(self.count_pairs, [], sides, page.hint)
        gr.on([side.upload for side in sides], **counting, trigger_mode="always_last")
        page.forget.click(**self.action(self.forget_pairs, [], sides, page.hint))

    def _connect_training(self) -> None:
        page, edit = self.page, self._edit.page
        buttons = [page.train, page.cancel, page.try_it, page.question]
        order = [page.kind, page.name, page.author, page.minutes, page.views, *self._placing]
        results, trainings = [page.sheet, page.try_it, page.question, page.replace], []
        for button, act in ((page.train, self.train), (page.replace, self.replace)):
            begun = button.click(**self.action(self.begin_training, [], buttons, page.status))
            train = begun.then(
                **self.action(act, [*order, button], results, page.status, queue="train", bar=True)
            )
            train.then(**self.action(self.end_training, [], buttons, page.status))
            trainings.append(train)
        page.keep.click(**self.action(self.keep, [], buttons, page.status))
        page.cancel.click(**self.action(self.cancel_training, [], buttons, page.status), cancels=trainings)
        trying = self.action(self.try_it, [], [self._tabs, edit.gallery, edit.prompt], page.status)
        self._edit.with_sample(page.try_it.click(**trying).then)
