"""The paper's picture of a face: a square with room for a hat. Datasets and the models on them share it."""

import numpy as np

from dmf_core.charts import SOURCE_STEP
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face
from dmf_core.frame import warp
from dmf_plugins.shared.portraits import Portrait

FACE_WIDTHS = 2.7
CENTRE = (0.0, -0.2, 0.3)


def cropped(portrait: Portrait, size: int) -> Portrait:
    """The crop of a photo. It moves or narrows to stay inside, so that no model learns a smeared edge."""
    pixels, face = portrait.pixels, portrait.face
    width = min(FACE_WIDTHS * face.pose.scale, *pixels.shape[:2])
    corner = face.pose.place(np.array(CENTRE))[:2] - width / 2
    corner = np.clip(corner, 0, np.subtract(pixels.shape[1::-1], width))
    crop = warp(pixels, np.column_stack([np.eye(2) * width / size, corner]), (size, size))
    return Portrait(portrait.person, crop, Face((face.mesh - (*corner, 0)) * size / width))


def levelled(portrait: Portrait, size: int) -> Portrait:
    """The crop just as `crop_chart` sees it, for a model that must place an effect without the source."""
    pose, mesh = portrait.face.pose, portrait.face.mesh
    to_photo = pose.square(CENTRE, FACE_WIDTHS, size)
    crop = warp(portrait.pixels, to_photo, (size, size))
    flat = (mesh[:, :2] - to_photo[:, 2]) @ np.linalg.inv(to_photo[:, :2]).T
    depth = mesh[:, 2] * size / (FACE_WIDTHS * pose.scale)
    return Portrait(portrait.person, crop, Face(np.column_stack([flat, depth])))


def crop_chart(size: int) -> ChartSpec:
    """The chart whose source is the crop."""
    half, side = FACE_WIDTHS / 2, size * SOURCE_STEP
    return ChartSpec("billboard", (-half, -half, half, half), (side, side), CENTRE)
