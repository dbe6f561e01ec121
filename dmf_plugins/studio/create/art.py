"""An uploaded sticker or 3D model, and the asset pack that puts it on the face."""

import shutil
from functools import cache
from pathlib import Path

import numpy as np
import tomlkit

from dmf_core import DmfError
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.pack import PACK_NAME, Model
from dmf_plugins.authoring.preview import preview_pack
from dmf_plugins.authoring.rendering.model_files import READERS, load_model
from dmf_plugins.authoring.rendering.pictures import Frames
from dmf_plugins.shared.bundled import STARTER_ASSETS
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.studio.create.design import Design
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.product import Shown
from dmf_plugins.studio.workspace import address_of, picture_address

STARTER = STARTER_ASSETS / "ears.png"
SAMPLED_SIDE, SAMPLED_FRAMES = 256, 8


class Art:
    def __init__(self, path: Path) -> None:
        self.path, self.is_model = path, path.suffix.lower() in READERS
        self.warning = ""
        if self.is_model:
            load_model(Model(file=path.name, at="between-eyes", width=1), path.parent)
            return
        alpha = _alpha_of(Frames(path.parent, path.name))
        if not alpha.any():
            raise DmfError(f"{path} is wholly transparent, so there is nothing in it to learn.")
        if alpha.min() > 0.99:
            self.warning = (
                f"{path.name} has no transparent parts, so the effect will be a solid rectangle. "
                "Remove its background and save it as a PNG, unless that is what you want."
            )

    def pack(self, design: Design) -> str:
        part = {"file": self._name, **design.as_part(self.is_model)}
        return tomlkit.dumps({"format": 1, self._kind: [part]})

    def files(self, design: Design) -> dict[str, bytes]:
        return {self._name: self.path.read_bytes(), PACK_NAME: self.pack(design).encode()}

    @property
    def _kind(self) -> str:
        return "model" if self.is_model else "sticker"

    @property
    def _name(self) -> str:
        return self._kind + self.path.suffix.lower()


@cache
def starter() -> Art:
    return Art(STARTER)


@cache
def sitter() -> Portrait:
    """The face to place on. It looks straight ahead, so a page can place a sticker without the renderer."""
    return turned(bundled_portrait(), np.zeros(3))


def board(job: Job, art: Art) -> Shown:
    """What the page needs to drag the art over the face. Lengths are in picture widths."""
    side, pose = len(sitter().pixels), sitter().face.pose
    return {
        "face": picture_address(sitter().pixels, job.folder / "face.jpg"),
        "sticker": not art.is_model and address_of(shutil.copyfile(art.path, job.folder / art.path.name)),
        "origin": (pose.place(np.zeros(3))[:2] / side).tolist(),
        "scale": float(pose.scale) / side,
    }


def angles_of_art(job: Job, art: Art, design: Design) -> Shown:
    write_files(assets := job.folder / "assets", art.files(design))
    return angles(job, assets)


def angles(job: Job, assets: Path) -> Shown:
    job.progress("Drawing the heads", 0)
    preview_pack(assets, sheet := job.folder / "angles.jpg")
    return {"picture": address_of(sheet)}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _alpha_of(frames: Frames) -> np.ndarray:
    across = np.linspace(0.02, 0.98, SAMPLED_SIDE, dtype=np.float32)  # clear of the edge, where all art fades
    places = np.dstack(np.meshgrid(across, across))
    phases = np.arange(SAMPLED_FRAMES if frames.period else 1) / SAMPLED_FRAMES
    return np.stack([frames.at(places, SAMPLED_SIDE, phase)[..., 3] for phase in phases])
