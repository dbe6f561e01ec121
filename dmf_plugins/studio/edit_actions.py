"""What the Edit tab does."""

import math
import re
import shutil
from dataclasses import replace
from typing import Any

import gradio as gr

from dmf_core.editor import Editor
from dmf_core.errors import DmfError
from dmf_core.jobs import OutputOptions, Progress
from dmf_core.settings import Settings
from dmf_plugins.studio.edit_layout import EditLayout, cards
from dmf_plugins.studio.editing import editor_for, preview, write_unedited
from dmf_plugins.studio.footage import SAMPLE, Footage
from dmf_plugins.studio.job import Job
from dmf_plugins.studio.shelf import as_picked
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tab import Changes, Event, Tab
from dmf_plugins.studio.uploads import receive_footage
from dmf_plugins.studio.widgets import note
from dmf_plugins.studio.wording import summary

MOST_PORTRAITS = 48


class EditActions(Tab):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.limits = studio.options.limits
        self.page = EditLayout(self.limits)

    def fill_gallery(self, _: Event) -> Changes:
        self.studio.shelf.refresh()
        first = next(iter(self.studio.shelf.effects.values()), None)
        return {
            self.page.gallery: gr.update(
                value=first.name if first else "", cards=cards(self.studio.shelf), loaded=True
            ),
            self.page.prompt: gr.update(placeholder=first.manifest.prompts[0] if first else ""),
        }

    def take_sample(self, event: Event) -> Changes:
        copy = shutil.copyfile(SAMPLE, event.visit.new_file("sample.jpg"))
        receive_footage(event.visit, copy, self.limits)
        return self.show_footage(event)

    def show_footage(self, event: Event) -> Changes:
        page, footage = self.page, _footage(event)
        last = math.floor(footage.last_moment * 10) / 10
        return {
            page.sources: gr.Tabs(selected="file"),
            page.drop: footage.description,
            page.viewer: gr.update(
                value={"after": event.visit.offer_picture("after", footage.still(0))}, unedited=""
            ),
            page.moment: gr.update(value=0, maximum=last or 1, visible=last > 0),
            page.which: "all",
            page.faces: gr.update(value="", portraits=[]),
            page.render: gr.update(interactive=True),
            page.status: note(),
        }

    def read_prompt(self, event: Event) -> Changes:
        if not (prompt := event.text(self.page.prompt)).strip():
            return {}
        return {self.page.gallery: as_picked(self.studio.shelf.choose("", prompt))}

    def list_faces(self, event: Event) -> Changes:
        from dmf_plugins.tracker.census import list_faces

        visit = event.visit
        visit.searching = visit.searching.successor()
        if event.text(self.page.which) != "numbered":
            return {self.page.faces: gr.update(value="", portraits=[])}
        found = list_faces(
            _footage(event).path, progress=self._progress(event, visit.searching, "Finding faces")
        )
        shown = sorted(found, key=lambda face: -face.frames)[:MOST_PORTRAITS]
        portraits = [
            {"number": face.number, "picture": visit.offer_picture(f"face/{face.number}", face.portrait)}
            for face in sorted(shown, key=lambda face: face.number)
        ]
        return {self.page.faces: gr.update(value=str(shown[0].number) if shown else "", portraits=portraits)}

    def show_preview(self, event: Event) -> Changes:
        page, visit, editor = self.page, event.visit, self._editor(event)
        numbered = isinstance(editor.settings.faces, tuple)  # the numbers are the upload's, not the camera's
        visit.live.editor = (
            editor_for(editor.choices, replace(editor.settings, faces="all")) if numbered else editor
        )
        if not (footage := visit.footage):
            return {page.hint: note()}
        moment = min(event.number(page.moment), footage.last_moment)
        after, edited = preview(editor, footage, moment)
        pictures = {"before": footage.still(moment), "after": after}
        missing = "No face was found here." if footage.is_photo else "No face to edit at this second."
        return {
            page.viewer: {role: visit.offer_picture(role, pixels) for role, pixels in pictures.items()},
            page.hint: note() if edited else note(missing, problem=True),
        }

    def begin_render(self, event: Event) -> Changes:
        event.visit.rendering = event.visit.rendering.successor()
        return {**self._busy(True), self.page.status: note("Waiting for a turn…")}

    def render(self, event: Event) -> Changes:
        visit, footage, editor = event.visit, _footage(event), self._editor(event)
        progress = self._progress(event, visit.rendering, "Rendering")
        output = visit.new_file(f"{footage.path.stem}-{editor.label}{footage.result_suffix}")
        with visit.discarding_on_error(output):
            report = editor.apply_file(footage.path, output, OutputOptions(end=self._end), progress)
        link = visit.offer("result", output)
        before = visit.offer_picture("before", footage.still(0)) if footage.is_photo else None
        return {
            self.page.viewer: {"before": before, "after": link, "video": not footage.is_photo},
            self.page.status: note(summary(report), link=link, label="Download"),
        }

    def end_render(self, _: Event) -> Changes:
        return self._busy(False)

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

    def _editor(self, event: Event) -> Editor:
        page = self.page
        choices = self.studio.shelf.choose(event.text(page.gallery), event.text(page.prompt))
        faces: Any = event.text(page.which)
        if faces == "numbered" and not (
            faces := tuple(map(int, re.findall("[0-9]{1,6}", event.text(page.faces))))
        ):
            _footage(event)
            raise DmfError("No face is chosen.")
        return editor_for(choices, Settings(faces=faces, strength=event.number(page.strength)))

    def _progress(self, event: Event, job: Job, stage: str) -> Progress:
        def report(done: int, total: int | None) -> None:
            job.check()
            if done > self.limits.frames:
                raise DmfError(f"The video has more than the limit of {self.limits.frames:,} frames.")
            event.progress(stage, done / (total or done or 1))

        job.check()
        return report

    def _busy(self, busy: bool) -> Changes:
        return {self.page.render: gr.update(visible=not busy), self.page.cancel: gr.update(visible=busy)}


def _footage(event: Event) -> Footage:
    if not event.visit.footage:
        raise DmfError("Add a video or photo first. Uploads are deleted when the page is left or lies idle.")
    return event.visit.footage
