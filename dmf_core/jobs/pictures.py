"""Editing arrays and tensors."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from typing import Any

from dmf_core.errors import DmfError
from dmf_core.frame import Frame
from dmf_core.interfaces import FrameEditor, Pictures
from dmf_core.jobs.face_check import FaceCheck
from dmf_core.plugins import plugin_manager

LiveEdit = Callable[[Iterable[Frame]], Iterator[tuple[Frame, bool]]]


def edit_pictures(
    editor: FrameEditor, array: object, fps: float | None, allow_no_face: bool, overlay: bool
) -> Any:
    """With `fps` they are one clip, and without it each is a clip of its own."""
    pictures = _pictures(array, overlay)
    frames = pictures.frames(0, 1 / fps if fps else 0)
    clips: Iterable[Iterable[Frame]] = [frames] if fps else zip(frames)
    for index, clip in enumerate(clips):
        name = "the image" if not pictures.is_batch else "the batch" if fps else f"image {index}"
        for frame, _ in FaceCheck(editor, name, allow_no_face, "pass allow_no_face=True").edit(clip):
            pictures.keep(frame)
    return pictures.result()


def edit_stream(edit: LiveEdit, items: Iterable[object], overlay: bool) -> Iterator[Any]:
    waiting: deque[Pictures] = deque()

    def frame_of(item: object) -> Frame:
        match item:
            case (Real() as time, image) if math.isfinite(time):
                waiting.append(picture := _pictures(image, overlay))
                if not picture.is_batch:
                    return next(picture.frames(float(time), 0))
        raise DmfError(
            "Give each frame as (seconds, rgb), as in [(n / 30, rgb) for n, rgb in enumerate(frames)]."
        )

    for frame, _ in edit(map(frame_of, items)):
        waiting[0].keep(frame)
        yield waiting.popleft().result()


def _pictures(array: object, overlay: bool) -> Pictures:
    if not (pictures := plugin_manager().hook.dmf_pictures(array=array, overlay=overlay)):
        raise DmfError("No plugin that reads arrays is installed.")
    return pictures
