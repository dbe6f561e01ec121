"""A face's mesh, pose and mattes. The module `head` has the canonical head."""

from dmf_core.face.faces import Face
from dmf_core.face.landmarks import KEY_POINTS, OUTLINES
from dmf_core.face.mattes import MatteName, Mattes
from dmf_core.face.pose import Pose, roll_matrix

__all__ = ["KEY_POINTS", "OUTLINES", "Face", "MatteName", "Mattes", "Pose", "roll_matrix"]
