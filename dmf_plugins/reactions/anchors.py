"""The points of a person that a part can follow, and where they lie on the canonical head."""

import numpy as np

from dmf_core.face import KEY_POINTS, Face, head

# The mesh ends in front of the ears, so a lobe is a step from its edge, in face widths.
LOBE_STEP = np.array([0.035, 0.03, 0.1])
IRIS_RADIUS = 0.041  # face widths

_ON_MESH = {
    "nose": (4, 1),
    "tongue": (14, 87, 317),
    "jaw": (152, 148, 377),
    "left-iris": (159, 145, 158, 153),
    "right-iris": (386, 374, 385, 380),
    "left-lobe": (93, 132),
    "right-lobe": (323, 361),
}
_STEPS = {"left-lobe": LOBE_STEP * (-1, 1, 1), "right-lobe": LOBE_STEP}

FOLLOWED = tuple(_ON_MESH)
PAIRS = {"irises": ("left-iris", "right-iris"), "lobes": ("left-lobe", "right-lobe")}
ANCHORS = (*KEY_POINTS, *FOLLOWED, *PAIRS)


def at_rest(name: str) -> np.ndarray:
    """A key point or a followed one, in head space."""
    return head.POINTS[list((KEY_POINTS | _ON_MESH)[name])].mean(0) + _STEPS.get(name, 0)


def on_face(name: str, face: Face) -> np.ndarray:
    """A followed point in the frame. The mesh knows no gaze, so an iris is in the middle of its eye."""
    step = face.pose.scale * face.pose.rotation @ _STEPS.get(name, np.zeros(3))
    return face.mesh[list(_ON_MESH[name])].mean(0) + step
