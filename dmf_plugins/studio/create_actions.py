"""What the Create tab does."""

import re
import shutil
from pathlib import Path

import gradio as gr
import numpy as np

from dmf_core import DmfError
from dmf_core.effects.catalog import plain_name
from dmf_core.effects.effect import distribution_name, load_effect
from dmf_plugins.authoring.pair_files import MIN_PAIRS
from dmf_plugins.authoring.preview import preview_pack
from dmf_plugins.publishing.release import build_project
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.studio.create_layout import NO_STICKER, CreateLayout
from dmf_plugins.studio.sticker import STARTER, Placement, asset_files, holds, model, write_assets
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
            write_assets(sheet.parent / "assets", self._art(event))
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
            self.page.question: gr.update(visible=False),
            self.page.status: note("Starting…"),
        }

    def replace(self, event: Event) -> Changes:
        return self.train(event, agreed=event.text(self.page.replace))

    def keep(self, _: Event) -> Changes:
        return {self.page.question: gr.update(visible=False), self.page.status: note("Nothing was replaced.")}

    def train(self, event: Event, agreed: str = "") -> Changes:
        """`agreed` is the label of the button that was pressed, which names the effect to replace."""
        page, visit, job = self.page, event.visit, event.visit.training
        minutes, views = event.number(page.minutes), int(event.number(page.views))
        if not (0 < minutes <= MOST and 0 < views <= MOST):
            raise DmfError(f"The minutes and the examples must be above 0 and at most {MOST:,}.")
        pairs = self._gather_pairs(visit) if event.text(page.kind) == "pairs" else None
        art = {} if pairs else self._art(event)
        project, is_new = self._project(event)
        effect = load_effect(project)
        other_art = not is_new and not holds(project / "assets", art)
        if (effect.manifest.adapters or other_art) and agreed != (label := f"Replace {effect.name}"):
            what = "art, adapter and wheel" if effect.manifest.adapters else "art"
            return {
                page.status: note(f"You have made {effect.name} already. Replace its {what}?"),
                page.question: gr.update(visible=True),
                page.replace: label,
            }
        visit.trained = project
        write_assets(project / "assets", art)
        event.progress("Starting", 0)
        report = train_apart(project, pairs, minutes, views, job, event.progress)
        event.progress("Building the wheel", 1)
        lines, link = [*report["notes"], f"Trained for {report['steps']} steps."], ""
        try:
            link = visit.offer_copy("wheel", build_project(project).wheel)
            lines.append(report["verdict"])
        except DmfError as error:
            lines.append(f"No wheel was built. {error}")
        self.studio.catalog.refresh()
        text = "\n".join([*lines, f"The project is in {project}"])
        return {
            page.status: note(
                text, problem=report["poor"] or not link, link=link, label="Download the wheel"
            ),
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

    def _project(self, event: Event) -> tuple[Path, bool]:
        """The named project, and whether it is new."""
        name, parent = event.text(self.page.name), self.studio.options.projects.absolute()
        if not name.strip():
            raise DmfError("Give the effect a name, such as cat-ears.")
        project = parent / distribution_name(plain_name(name))
        if is_new := project not in event.visit.projects or not project.is_dir():
            project = create_project(name, parent, event.text(self.page.author) or "Anonymous")
            event.visit.projects.add(project)
            if event.text(self.page.kind) == "sticker":
                (project / "assets" / STARTER.name).unlink()
        return project, is_new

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

    def _art(self, event: Event) -> dict[str, bytes]:
        return asset_files(event.visit.kept("sticker") or STARTER, self._placement(event))

    def _placement(self, event: Event) -> Placement:
        page = self.page
        if not (place := re.fullmatch(r"(-?\d(?:\.\d+)?),(-?\d(?:\.\d+)?)", event.text(page.place))):
            raise DmfError("Drag the sticker onto the face.")
        width, rotate, depth = (event.number(slider) for slider in (page.width, page.rotate, page.depth))
        return Placement(float(place[1]), float(place[2]), width, rotate, depth, event.text(page.facing))

    def _busy(self, busy: bool) -> Changes:
        return {self.page.train: gr.update(visible=not busy), self.page.cancel: gr.update(visible=busy)}
