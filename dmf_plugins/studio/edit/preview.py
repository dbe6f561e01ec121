"""One frame of the render: the same editor on the same frames, from the first up to the one that is shown."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing

from dmf_core import Editor
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, Rect
from dmf_plugins.shared.trackers import new_tracker
from dmf_plugins.studio.edit.footage import Footage
from dmf_plugins.studio.edit.handles import handles_of, is_any_movable
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.product import Shown
from dmf_plugins.studio.workspace import picture_address

PREVIEW_SIDE = 1280
SAME_TIME = 0.001  # seconds


def preview(job: Job, footage: Footage, editor: Editor | None, moment: float) -> Shown:
    """Without an editor, it is the frame as it was uploaded."""
    moment, before, faces = min(moment, footage.last_moment) - SAME_TIME, "", list[Face]()
    # The editor keeps its faces to itself, so the handles need a tracker of their own.
    numbered = bool(editor and (isinstance(editor.settings.faces, tuple) or editor.choices[0].face))
    tracker = (
        new_tracker("numbered" if numbered else "largest") if editor and is_any_movable(editor) else None
    )

    def up_to_moment(frames: Iterable[Frame]) -> Iterator[Frame]:
        nonlocal before, faces
        for frame in frames:
            job.progress("Previewing", frame.time / moment if moment > 0 else 0)
            if tracker and (numbered or frame.time >= moment):
                faces = tracker.track(frame)
            if frame.time >= moment:
                before = picture_address(_reduced(frame), job.folder / "before.jpg")
            yield frame
            if before:
                return

    with closing(footage.frames()) as frames:
        if not editor:
            deque(up_to_moment(frames), 0)
            return {"after": before}
        [(frame, edited)] = deque(editor.edit(up_to_moment(frames), draw_from=moment), 1)
    missing = "No face was found here." if footage.is_photo else "No face to edit at this second."
    return {
        "before": before,
        "after": picture_address(_reduced(frame), job.folder / "after.jpg"),
        "handles": handles_of(editor, faces, frame.width),
        "problem": "" if edited else missing,
    }


def _reduced(frame: Frame) -> Pixels:
    scale = PREVIEW_SIDE / max(frame.width, frame.height)
    if scale >= 1:
        return frame.read(Rect(0, 0, frame.width, frame.height))
    return frame.thumbnail(max(1, round(frame.width * scale)), max(1, round(frame.height * scale)))
