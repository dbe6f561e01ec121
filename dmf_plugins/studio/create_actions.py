"""What the Create tab does."""

import re
import shutil
from pathlib import Path

import gradio as gr
import numpy as np

from dmf_core.effects.catalog import plain_name
from dmf_core.effects.effect import distribution_name
from dmf_core.errors import DmfError
from dmf_plugins.authoring.pair_files import MIN_PAIRS
from dmf_plugins.authoring.preview import preview_pack
from dmf_plugins.publishing.release import build_project
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.studio.create_layout import NO_STICKER, CreateLayout
from dmf_plugins.studio.sticker import STARTER, Placement, model, write_assets
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tab import Changes, Event, Tab
from dmf_plugins.studio.trainer import train_apart
from dmf_plugins.studio.visit import Visit
from dmf_plugins.studio.widgets import note

MOST = 10_000  # minutes or examples, as in `dmf effects train`


class CreateActions(Tab):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.page = CreateLayout(studio.options.limits)

    def show_sticker(self, event: Event) -> Changes:
        visit, art = event.visit, event.visit.kept("sticker")
        side, pose = len(model().pixels), model().face.pose
        scene = {
            "face": visit.offer_picture("model", model().pixels),
            "sticker": visit.offer_copy("shown-sticker", art or STARTER),
            "origin": (pose.place(np.zeros(3))[:2] / side).tolist(),
            "scale": float(pose.scale) / side,
        }
        return {self.page.place: gr.update(scene=scene), self.page.sticker: art.name if art else NO_STICKER}

    def show_angles(self, event: Event) -> Changes:
        visit = event.visit
        with visit.discarding_on_error(sheet := visit.new_file("angles.jpg")):
            write_assets(sheet.parent / "assets", visit.kept("sticker") or STARTER, self._placement(event))
            preview_pack(sheet.parent / "assets", sheet)
        return {self.page.angles: visit.offer("angles", sheet), self.page.hint: note()}

    def count_pairs(self, event: Event) -> Changes:
        counts = {side: len(event.visit.all_kept(f"{side}/")) for side in self.page.sides}
        return {
            self.page.sides[side]: f"{count} {side} photo{'s' * (count > 1)}" if count else ""
            for side, count in counts.items()
        }

    def forget_pairs(self, event: Event) -> Changes:
        for side in self.page.sides:
            event.visit.drop_all(f"{side}/")
        return self.count_pairs(event)

    def begin_training(self, event: Event) -> Changes:
        event.visit.training = event.visit.training.successor()
        return {
            **self._busy(True),
            self.page.try_it: gr.update(visible=False),
            self.page.status: note("Starting…"),
        }

    def train(self, event: Event) -> Changes:
        page, visit, job = self.page, event.visit, event.visit.training
        minutes, views = event.number(page.minutes), int(event.number(page.views))
        if not (0 < minutes <= MOST and 0 < views <= MOST):
            raise DmfError(f"The minutes and the examples must be above 0 and at most {MOST:,}.")
        pairs = self._gather_pairs(visit) if event.text(page.kind) == "pairs" else None
        project = self._project(event)
        if not pairs:
            write_assets(project / "assets", visit.kept("sticker") or STARTER, self._placement(event))
        event.progress("Starting", 0)
        report = train_apart(project, pairs, minutes, views, job, event.progress)
        event.progress("Building the wheel", 1)
        wheel = build_project(project).wheel
        self.studio.shelf.refresh()
        score = f"Trained for {report['steps']} steps: {report['psnr']:.1f} dB on {report['held_out']}."
        text = "\n".join([*report["notes"], score, f"The project is in {project}"])
        return {
            page.status: note(text, link=visit.offer_copy("wheel", wheel), label="Download the wheel"),
            page.sheet: visit.offer_copy("sheet", Path(report["sheet"])),
            page.try_it: gr.update(visible=True),
        }

    def end_training(self, _: Event) -> Changes:
        return self._busy(False)

    def cancel_training(self, event: Event) -> Changes:
        event.visit.training.cancel()
        return {
            **self._busy(False),
            self.page.status: note("Stopped. Train again to go on from the last checkpoint."),
        }

    def _project(self, event: Event) -> Path:
        name, parent = event.text(self.page.name), self.studio.options.projects.absolute()
        if not name.strip():
            raise DmfError("Give the effect a name, such as cat-ears.")
        project = parent / distribution_name(plain_name(name))
        if project not in event.visit.projects or not project.is_dir():
            project = create_project(name, parent, event.text(self.page.author) or "Anonymous")
            event.visit.projects.add(project)
            if event.text(self.page.kind) == "sticker":
                (project / "assets" / STARTER.name).unlink()
        event.visit.trained = project
        return project

    def _gather_pairs(self, visit: Visit) -> Path:
        photos = {side: visit.all_kept(f"{side}/") for side in self.page.sides}
        if min(map(len, photos.values())) < MIN_PAIRS:
            raise DmfError(f"Add at least {MIN_PAIRS} before photos and their after photos.")
        visit.keep("pairs", folder := visit.new_file("Your upload"))
        for side, paths in photos.items():
            (folder / side).mkdir(parents=True)
            for path in paths:
                shutil.copy2(path, folder / side)
        return folder

    def _placement(self, event: Event) -> Placement:
        page = self.page
        if not (place := re.fullmatch(r"(-?\d(?:\.\d+)?),(-?\d(?:\.\d+)?)", event.text(page.place))):
            raise DmfError("Drag the sticker onto the face.")
        width, rotate, depth = (event.number(slider) for slider in (page.width, page.rotate, page.depth))
        return Placement(float(place[1]), float(place[2]), width, rotate, depth, event.text(page.facing))

    def _busy(self, busy: bool) -> Changes:
        return {self.page.train: gr.update(visible=not busy), self.page.cancel: gr.update(visible=busy)}
