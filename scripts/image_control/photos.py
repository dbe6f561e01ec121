"""Turns a photo into a sitter with the teachers' labels."""

import cv2
import numpy as np
from sitters import SIDE, SPAN, Sitter
from teachers import Teachers

from dmf_core.face import Face
from dmf_core.frame import ArrayFrame, Rect, warp
from dmf_plugins.image_control.window import CENTRE, Window, corners_of, moved
from dmf_plugins.shared.trackers import new_tracker


def face_in(pixels: np.ndarray) -> Face | None:
    """Also one in profile, with the mesh that the tracker gives it in use."""
    faces = new_tracker("largest").track(ArrayFrame(pixels))
    return max(faces, key=lambda face: face.pose.scale, default=None)


def teacher_labels(pixels: np.ndarray, face: Face, teachers: Teachers) -> dict[str, np.ndarray]:
    """At the photo's size, from 0 to 1. The teachers see the part round the face."""
    rect = Rect.around(face.pose.place(np.array(CENTRE))[:2], SPAN / 2 * face.pose.scale)
    rect = rect.within(*pixels.shape[1::-1])
    labels = {name: np.zeros(pixels.shape[:2], np.float32) for name in ("hair", "person")}
    labels["hair"][rect.slices] = teachers.hair(pixels[rect.slices])
    labels["person"][rect.slices] = teachers.person(pixels[rect.slices])
    return labels


def sitter_of(name: str, pixels: np.ndarray, face: Face, teachers: Teachers) -> Sitter:
    window = Window.of(ArrayFrame(pixels), face, SPAN, side=SIDE)
    labels = {
        matte: cv2.convertScaleAbs(warp(label, window.to_frame, (SIDE, SIDE)), alpha=255)
        for matte, label in teacher_labels(pixels, face, teachers).items()
    }
    depths = (face.mesh[:, 2] - face.pose.offset[2]) * SIDE / SPAN / face.pose.scale
    corners = moved(corners_of(*pixels.shape[1::-1]), cv2.invertAffineTransform(window.to_frame))
    return Sitter(name, window.pixels, np.column_stack([window.mesh, depths]), corners, labels)
