"""The true edits, pairs, test pictures and measures of looks.py and look_ablations.py.

The edits are those of scripts/pairs. They use the hair teacher and the mesh, and not dmf's encoder.
"""

import io
import itertools
import sys
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "pairs"))
from freckles import freckled
from hair_colour import DYES, dyed, has_hair
from making import LUMA, Subject, edited, enlarged, save, subjects, teachers_in
from soft_skin import softened
from stubble import unshaven

from dmf_core.frame import Rect
from dmf_plugins.collection import largest_face

EDITS = {"hair": partial(dyed, dye=DYES["pink"]), "skin": softened, "freckles": freckled, "stubble": unshaven}
TEXTURES = ("freckles", "stubble")
TEST_PEOPLE = 36
CLIPS = ("grid_*", "intel_head_turn*", "intel_smile*", "intel_two*", "intel_asl_again*", "pexels*", "four*")


def messy(pixels, rng):
    """As from an app or a generator: moved, scaled, turned, of another tone, noisy, and saved as a JPEG."""
    height, width = pixels.shape[:2]
    affine = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-0.7, 0.7), rng.uniform(1, 1.03))
    affine[:, 2] += rng.uniform(-0.01, 0.01, 2) * width
    moved = cv2.warpAffine(
        pixels, affine, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    toned = (
        255
        * (moved / 255) ** rng.uniform(0.95, 1.05)
        * rng.uniform(0.97, 1.03)
        * rng.uniform(0.985, 1.015, 3)
    )
    noisy = toned + rng.normal(0, rng.uniform(1, 3), pixels.shape)
    Image.fromarray(noisy.clip(0, 255).round().astype(np.uint8)).save(
        file := io.BytesIO(), "JPEG", quality=90
    )
    return np.asarray(Image.open(file))


@cache
def people(data, count, held_out=False):
    return list(itertools.islice(filter(has_hair, subjects(data, held_out)), count))


def write_pairs(data, name, count, folder):
    rng = np.random.default_rng(0)
    for subject in people(data, count):
        save(subject.photo, folder / "before" / f"{subject.name}.png")
        save(messy(edited(subject, EDITS[name]), rng), folder / "after" / f"{subject.name}.png")
    return folder


def frames_of(clip):
    from clips import decode

    return (frame.to_ndarray(format="rgb24") for frame in decode(clip))


@cache
def clip_frames(data):
    """Two frames of each clip, cut round its largest face."""
    teachers, found = teachers_in(data), []
    for clip in sorted(path for pattern in CLIPS for path in (data / "videos").glob(pattern)):
        for pixels in itertools.islice(frames_of(clip), 2, 21, 18):
            if face := largest_face(pixels):
                rect = Rect.around(face.pose.offset[:2], 2.2 * face.pose.scale).within(*pixels.shape[1::-1])
                if face := largest_face(pixels := pixels[rect.slices].copy()):
                    found.append(Subject(clip.stem, pixels, face, teachers))
    return found


def groups(data, name):
    """The test pictures, by the name of each group."""
    photos = people(data, TEST_PEOPLE, held_out=True)
    if name in TEXTURES:
        return {"photos": photos[:12], "clips": clip_frames(data)[::2]}
    found = {"photos": photos, "clips": clip_frames(data)}
    if name == "skin":
        return found | {f"{width} px": [enlarged(s, width) for s in photos[:12]] for width in (100, 500)}
    return found | {
        kind: [s for s in [*photos, *found["clips"]] if kind in hair_kinds(s)]
        for kind in ("long", "black", "fair or grey")
    }


def hair_kinds(subject):
    level = subject.mean(subject.hair**4) @ LUMA
    below_chin = subject.hair[int(subject.face.mesh[152, 1]) :].sum() / subject.width**2
    return {
        kind
        for kind, holds in {
            "long": below_chin > 0.1,
            "black": level < 0.14,
            "fair or grey": level > 0.4,
        }.items()
        if holds
    }


def reproduced(rows):
    """1 minus the squared error over that of doing nothing. A row is a subject, its true edit and ours."""
    errors = [
        [np.square(true - other.astype(float)).sum() / s.width**2 for other in (drawn, s.photo)]
        for s, true, drawn in rows
    ]
    error, whole = np.sum(errors, 0)
    return 1 - error / whole


def astray(rows):
    """The share of the drawn change that lies over 0.1 face widths from the teacher's hair."""
    far = whole = 0
    for subject, _, drawn in rows:
        change = np.square(drawn - subject.photo.astype(float)).sum(2) / subject.width**2
        distance = cv2.distanceTransform((subject.hair < 0.3).view(np.uint8), cv2.DIST_L2, 3)
        far, whole = far + change[distance > 0.1 * subject.width].sum(), whole + change.sum()
    return far / whole


def tint_of(subject, picture):
    return (picture - subject.photo.astype(np.float32)) @ LUMA / (subject.photo @ LUMA + 10)


def marks(rows):
    """Drawn over true: the number of marks, their solid area, and the root mean square of their gradient."""

    def measures(subject, picture):
        tint = tint_of(subject, picture)
        depth = np.abs(tint - subject.blur(tint, 0.02))
        peaks = (depth == cv2.dilate(depth, np.ones((3, 3)))) & (depth > 0.05)
        return peaks.sum(), (np.abs(tint) > 0.15).sum(), np.square(np.gradient(tint)).sum()

    true, drawn = (np.sum([measures(row[0], row[column]) for row in rows], 0) for column in (1, 2))
    return (drawn / true) ** (1, 1, 0.5)


def measured(name, tests, draw):
    """One line of figures for a function from a subject to its picture."""
    rows = [(subject, edited(subject, EDITS[name]), draw(subject)) for subject in tests]
    if name in TEXTURES:
        return "number {:.2f}, solid area {:.2f}, sharpness {:.2f}".format(*marks(rows))
    return f"{reproduced(rows):.1%}" + (f", astray {astray(rows):.2%}" if name == "hair" else "")
