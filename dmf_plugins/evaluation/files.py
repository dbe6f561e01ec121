"""Evaluates one video file against another."""

from contextlib import closing
from os import PathLike
from pathlib import Path

from dmf_core import DmfError, OutputOptions
from dmf_core.interfaces import Progress
from dmf_plugins.evaluation.comparison import compare
from dmf_plugins.evaluation.reference import references
from dmf_plugins.evaluation.scores import Evaluation
from dmf_plugins.media.photo.reader import is_photo
from dmf_plugins.media.reading import open_clip
from dmf_plugins.media.timeline import WHOLE, Span
from dmf_plugins.media.video.reader import VideoSource
from dmf_plugins.recognition.embedders import arcface_embedder, dlib_embedder
from dmf_plugins.shared.counting import counted

SPARE_FRAMES = 2  # other programs drop or repeat a frame at the end
SHAPE_TOLERANCE = 0.01


def evaluate(
    source: str | PathLike[str],
    edited: str | PathLike[str],
    *,
    start: float | None = None,
    end: float | None = None,
    arcface: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """`start` and `end` say which seconds of the source the edit shows; `arcface` is an ONNX file."""
    before = _open(Path(source), Span.of(OutputOptions(start=start, end=end)))
    after = _open(Path(edited), WHOLE)
    sizes = [(video.picture.width, video.picture.height) for video in (before, after)]
    if abs(sizes[0][0] * sizes[1][1] / (sizes[0][1] * sizes[1][0]) - 1) > SHAPE_TOLERANCE:
        first, second = ("x".join(map(str, size)) for size in sizes)
        raise DmfError(f"{source} is {first} and {edited} is {second}; an edit must have its source's shape.")
    if abs(before.frame_count - after.frame_count) > SPARE_FRAMES:
        raise DmfError(
            f"{source} has {before.frame_count} frames and {edited} has {after.frame_count}. "
            "If the edit shows only a part, give its --start and --end."
        )
    embedder = dlib_embedder() if arcface is None else arcface_embedder(Path(arcface))
    with closing(before.frames()) as frames, closing(after.frames()) as edits:
        sources = references(counted(frames, before.frame_count, progress), embedder)
        return compare(zip(sources, edits, strict=False), embedder)


def _open(path: Path, span: Span) -> VideoSource:
    if is_photo(path):
        raise DmfError(f"{path} is a photo; consistency is measured between two videos.")
    return open_clip(path, span)
