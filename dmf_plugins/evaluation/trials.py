"""Two trials on videos made from a photo, where the right answer is known: stand still, and keep up."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np

from dmf_core import DmfError, Editor
from dmf_core.frame import Pixels, Rect, warp
from dmf_plugins.collection import largest_face
from dmf_plugins.media.reading import read_frames

NOISE_LEVELS, SETTLING_FRAMES = 6, 10
EFFECT_LEVELS = 20  # a pixel that changes this much is part of the effect
SWING, SWING_SECONDS = (0.7, 0.3), (0.8, 0.6)  # across and down; the first in face widths


def write_clip(path: Path, pictures: Iterable[Pixels], fps: int = 30, crf: int = 0) -> Path:
    """H.264, with no loss but that of 4:2:0 unless `crf` asks for it."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", fps, options={"crf": str(crf), "preset": "ultrafast"})
        for index, picture in enumerate(pictures):
            if not index:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")))
        container.mux(stream.encode())
    return path


def shimmer(editor: Editor, photo: Pixels, frames: int = 60, fps: int = 30) -> float:
    """The standard deviation over time, in levels, of the effect's edge on a still, noisy photo."""
    rng = np.random.default_rng(0)
    noisy = (photo + rng.normal(0, NOISE_LEVELS, photo.shape) for _ in range(frames))
    with tempfile.TemporaryDirectory() as folder:
        source = write_clip(
            Path(folder, "noisy.mp4"), (p.round().clip(0, 255).astype(np.uint8) for p in noisy), fps
        )
        before, after = _settled(source), _settled(editor.apply_file(source).output)
    effect = np.abs(after.mean(0) - before.mean(0)).max(2) > EFFECT_LEVELS
    edge = cv2.morphologyEx(effect.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
    return float(after[:, edge].std(0).mean())


def slip(editor: Editor, photo: Pixels, seconds: float = 2.0, fps: int = 30) -> float:
    """The farthest that the effect strays from its place on a swinging photo, in face widths."""
    if not (face := largest_face(photo)):
        raise DmfError("No face was found in the photo.")
    times, size = np.arange(0, seconds, 1 / fps), (photo.shape[1], photo.shape[0])
    path = face.pose.scale * np.array(SWING) * np.sin(2 * np.pi * times[:, None] / SWING_SECONDS)
    sources = [warp(photo, np.column_stack([np.eye(2), -shift]), size) for shift in path]
    edits = editor.apply_frames(zip(times, sources, strict=True))
    shapes = [
        warp(_shape(source, edit), np.column_stack([np.eye(2), shift]), size)
        for source, edit, shift in zip(sources, edits, path, strict=True)
    ]
    return max(_displacement(shapes[0], shape) for shape in shapes[1:]) / face.pose.scale


def _settled(path: Path) -> np.ndarray:
    pictures = [frame.read(Rect(0, 0, frame.width, frame.height)) for frame in read_frames(path)]
    return np.array([cv2.GaussianBlur(p.astype(np.float32), (0, 0), 1) for p in pictures[SETTLING_FRAMES:]])


def _shape(source: Pixels, edit: Pixels) -> np.ndarray:
    """Where the effect is. It is capped, or the face beneath, which never slips, would show through."""
    return np.minimum(cv2.absdiff(source, edit).max(2) / np.float32(2 * EFFECT_LEVELS), 1)


def _displacement(still: np.ndarray, moved: np.ndarray) -> float:
    """The root mean square move of the effect's pixels, by the affine map that best joins two shapes."""
    points = np.argwhere(still > 0.5)[:, ::-1]
    rect = Rect.around(points, margin=16).within(*still.shape[::-1])
    start = np.eye(2, 3, dtype=np.float32)
    _, affine = cv2.findTransformECC(still[rect.slices], moved[rect.slices], start.copy(), cv2.MOTION_AFFINE)
    moves = (points - rect[:2]) @ (affine - start)[:, :2].T + affine[:, 2]
    return float(np.sqrt((moves**2).sum(1).mean()))
