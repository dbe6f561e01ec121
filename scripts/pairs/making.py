"""What the pair-making scripts share: choosing photos, the teacher's hair, masks, and the command line."""

import argparse
import sys
import tomllib
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from dmf_core.charts import place_chart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Rect, remap
from dmf_plugins.collection import largest_face, list_photos
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import HELD_OUT_SHARE, person_of, rank_of

sys.path.append(str(Path(__file__).parents[1] / "image_control"))
from teachers import Teachers

_TAGS = tomllib.loads((Path(__file__).parents[1] / "image_control" / "tags.toml").read_text())
MISLEADING = {*_TAGS["headwear"], *_TAGS["unusable"]}  # the teacher takes hats for hair

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
NARROWEST = 170  # pixels across a face


@dataclass
class Subject:
    """A photo, in floating point from 0 to 1, and what is known of it without dmf's own encoder."""

    name: str
    photo: np.ndarray
    face: Face
    teachers: Teachers

    @property
    def width(self) -> float:
        return self.face.pose.scale

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.photo / np.float32(255)

    @cached_property
    def hair(self) -> np.ndarray:
        """The teacher's, moved onto the photo's own edges by a guided filter."""
        rough, grey = self.teachers.hair(self.photo), self.pixels @ LUMA
        mean, share, square, both = (
            self.blur(each, 0.02) for each in (grey, rough, grey * grey, grey * rough)
        )
        slope = (both - mean * share) / (square - mean * mean + 0.003)
        return ramp(self.blur(slope, 0.02) * grey + self.blur(share - slope * mean, 0.02), 0.1, 0.9)

    @cached_property
    def skin(self) -> np.ndarray:
        """The face without its eyes, brows, lips and hair."""
        spared = self.area("left-eye", "right-eye", grown=0.03) + self.area(
            "left-brow", "right-brow", "lips", grown=0.012
        )
        return self.blur(self.area("face") * (spared == 0), 0.012) * (1 - self.hair)

    @cached_property
    def places(self) -> np.ndarray:
        """For each pixel, its x and y on the face template."""
        chart = place_chart(ChartSpec("skin", (-1, -1, 1, 1), (32, 32)), self.face)
        return chart.chart_points(Rect(0, 0, *self.photo.shape[1::-1])) / 16 - 1

    def area(self, *outlines: str, grown: float = 0.0) -> np.ndarray:
        mask = np.zeros(self.photo.shape[:2], np.uint8)
        for name in outlines:
            points = [np.round((self.face.mesh[list(OUTLINES[name]), :2] - 0.5) * 16).astype(np.int32)]
            cv2.fillPoly(mask, points, 1, shift=4)
            cv2.polylines(mask, points, True, 1, 1 + round(2 * grown * self.width), shift=4)
        return mask.astype(np.float32)

    def blur(self, values: np.ndarray, radius: float) -> np.ndarray:
        return cv2.GaussianBlur(np.asarray(values, np.float32), (0, 0), radius * self.width)

    def mean(self, where: np.ndarray) -> np.ndarray:
        return np.einsum("yx,yxc->c", where, self.pixels) / (where.sum() + 1e-6)

    def from_template(self, painting: np.ndarray) -> np.ndarray:
        """A square picture of the template from -1 to 1, as it lies on this face."""
        small = cv2.GaussianBlur(painting, (0, 0), 0.3 * len(painting) / 2 / self.width)
        return remap(small, (self.places + 1) * len(painting) / 2, outside=0)


Edit = Callable[[Subject, np.random.Generator], np.ndarray]


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def edited(subject: Subject, edit: Edit, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng([seed, zlib.crc32(subject.name.encode())])
    return (edit(subject, rng).clip(0, 1) * 255).round().astype(np.uint8)


def enlarged(subject: Subject, width: float) -> Subject:
    """With a face that many pixels wide."""
    zoom = width / subject.width
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
    photo = cv2.resize(subject.photo, None, fx=zoom, fy=zoom, interpolation=method)
    return Subject(subject.name, photo, Face(subject.face.mesh * zoom), subject.teachers)


def teachers_in(data: Path) -> Teachers:
    hair = data / "teachers" / "hair_segmentation.tflite"
    return Teachers(hair, hair)  # nothing here asks for the person


def subjects(
    data: Path, held_out: bool = False, folders: tuple[str, ...] = ("london", "sfhq_t2i")
) -> Iterator[Subject]:
    """One photo of each person, from each folder in turn. No model of ours knows the held-out ones."""
    teachers, seen, lists = teachers_in(data), set(), []
    for folder in folders:
        paths = sorted(list_photos(data / "faces" / folder), key=lambda path: zlib.crc32(path.name.encode()))
        paths = [path for path in paths if path.stem not in MISLEADING]
        lists.append([path for path in paths if (rank_of(person_of(path)) <= HELD_OUT_SHARE) == held_out])
    for path in (path for row in zip(*lists, strict=False) for path in row):
        face = None if person_of(path) in seen else largest_face(photo := read_photo(path))
        if face and abs(face.pose.yaw) < 0.6 and NARROWEST < face.pose.scale < 0.62 * min(photo.shape[:2]):
            seen.add(person_of(path))
            yield Subject(path.stem, photo, face, teachers)


def save(pixels: np.ndarray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, compress_level=1, quality=90)


def main(
    edits: Mapping[str, Edit], count: int, suits: Callable[[Subject], bool] = lambda _: True, width: float = 0
) -> None:
    """`edits` are by the name of their folder. Fine marks need faces of some `width`."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("data", type=Path, help="holds faces/london, faces/sfhq_t2i and teachers")
    parser.add_argument("output", type=Path)
    parser.add_argument("--people", type=int, default=count)
    options = parser.parse_args()
    for _, subject in zip(range(options.people), filter(suits, subjects(options.data)), strict=False):
        subject = enlarged(subject, width) if width else subject
        save(subject.photo, options.output / "before" / f"{subject.name}.png")
        for folder, edit in edits.items():
            save(edited(subject, edit), options.output / folder / f"{subject.name}.png")
