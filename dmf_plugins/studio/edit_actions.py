"""What the Edit tab does up to a render: uploads, choices and previews."""

import math
import re
import shutil
from dataclasses import replace
from typing import Any

import gradio as gr

from dmf_core import DmfError, Editor, Settings
from dmf_core.interfaces import Progress
from dmf_plugins.shared.bundled import PORTRAIT
from dmf_plugins.studio.catalog import as_picked
from dmf_plugins.studio.edit_layout import EditLayout, cards
from dmf_plugins.studio.editing import preview
from dmf_plugins.studio.footage import Footage
from dmf_plugins.studio.job import Job
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tab import Changes, Event, Tab
from dmf_plugins.studio.uploads import receive_footage
from dmf_plugins.studio.widgets import note

MOST_PORTRAITS = 48


class EditActions(Tab):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.limits = studio.options.limits
        self.page = EditLayout(self.limits)

    def fill_gallery(self, _: Event) -> Changes:
        self.studio.catalog.refresh()
        first = next(iter(self.studio.catalog.effects.values()), None)
        return {
            self.page.gallery: gr.update(
                value=first.name if first else "", cards=cards(self.studio.catalog), loaded=True
            ),
            self.page.prompt: gr.update(placeholder=first.manifest.prompts[0] if first else ""),
        }

    def take_sample(self, event: Event) -> Changes:
        if event.visit.footage:
            return {}
        copy = shutil.copyfile(PORTRAIT, event.visit.new_file("sample.jpg"))
        receive_footage(event.visit, copy, self.limits)
        return self.show_footage(event)

    def show_footage(self, event: Event) -> Changes:
        page, footage = self.page, footage_of(event)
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
            page.search: note(),
        }

    def read_prompt(self, event: Event) -> Changes:
        if not (prompt := event.text(self.page.prompt)).strip():
            return {}
        return {self.page.gallery: as_picked(self.studio.catalog.choose("", prompt))}

    def list_faces(self, event: Event) -> Changes:
        from dmf_plugins.tracker.census import list_faces

        visit = event.visit
        visit.searching = visit.searching.successor()
        if event.text(self.page.which) != "numbered":
            return {self.page.faces: gr.update(value="", portraits=[]), self.page.search: note()}
        found = list_faces(
            footage_of(event).path, progress=self._progress(event, visit.searching, "Finding faces")
        )
        if not found:
            raise DmfError("No face was found.")
        shown = sorted(found, key=lambda face: -face.frames)[:MOST_PORTRAITS]
        portraits = [
            {"number": face.number, "picture": visit.offer_picture(f"face/{face.number}", face.portrait)}
            for face in sorted(shown, key=lambda face: face.number)
        ]
        return {
            self.page.faces: gr.update(value=str(shown[0].number), portraits=portraits),
            self.page.search: note(),
        }

    def show_preview(self, event: Event) -> Changes:
        page, visit = self.page, event.visit
        job = visit.previewing = visit.previewing.successor()
        editor = self._editor(event)
        numbered = isinstance(editor.settings.faces, tuple)  # the numbers are the upload's, not the camera's
        visit.live.editor = (
            Editor.of(editor.choices, replace(editor.settings, faces="all")) if numbered else editor
        )
        left_out = note(" ".join(f"Note: {line}." for line in editor.notes))
        notes = {page.notes: left_out, page.camera_notes: left_out, page.hint: note()}
        if not (footage := visit.footage):
            return notes
        moment = min(event.number(page.moment), footage.last_moment)
        after, edited = preview(editor, footage, moment, job)
        pictures = {"before": footage.still(moment), "after": after}
        missing = "No face was found here." if footage.is_photo else "No face to edit at this second."
        return {
            **notes,
            page.viewer: {role: visit.offer_picture(role, pixels) for role, pixels in pictures.items()},
            page.hint: note() if edited else note(missing, problem=True),
        }

    def _editor(self, event: Event) -> Editor:
        page = self.page
        choices = self.studio.catalog.choose(event.text(page.gallery), event.text(page.prompt))
        faces: Any = event.text(page.which)
        if faces == "numbered" and not (
            faces := tuple(map(int, re.findall("[0-9]{1,6}", event.text(page.faces))))
        ):
            footage_of(event)
            raise DmfError("No face is chosen.")
        return Editor.of(choices, Settings(faces=faces, strength=event.number(page.strength)))

    def _progress(self, event: Event, job: Job, stage: str) -> Progress:
        def report(done: int, total: int | None) -> None:
            job.check()
            if done > self.limits.frames:
                raise DmfError(f"The video has more than the limit of {self.limits.frames:,} frames.")
            event.progress(stage, done / (total or done or 1))

        job.check()
        return report


def footage_of(event: Event) -> Footage:
    if not event.visit.footage:
        raise DmfError("Add a video or photo first. Uploads are deleted when the page is left or lies idle.")
    return event.visit.footage
