"""Whole files, through the same functions as `dmf apply` and `dmf faces`."""

import math
from collections.abc import Generator, Iterable
from dataclasses import replace

from dmf_core import DmfError, Editor, OutputOptions
from dmf_core.frame import Frame
from dmf_core.jobs import edit_file
from dmf_plugins.media.formats import CODECS
from dmf_plugins.media.video.encoding import usual_suffix
from dmf_plugins.studio.edit.footage import Footage
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.product import Shown
from dmf_plugins.studio.wording import summary
from dmf_plugins.studio.workspace import address_of, picture_address, safe_name
from dmf_plugins.tracker.census import list_faces

BROWSER_PHOTOS = (".jpg", ".jpeg", ".png", ".webp")
BROWSER_CODECS = ("h264", "vp9")
MOST_PORTRAITS, LONGEST_LABEL = 48, 60


def render(job: Job, footage: Footage, editor: Editor, options: OutputOptions) -> Shown:
    label = editor.label[:LONGEST_LABEL] + "-overlay" * options.overlay
    output = job.folder / safe_name(f"{footage.path.stem}-{label}{_suffix(footage, options)}")
    report = editor.apply_file(footage.path, output, options, footage.progress_for(job, "Rendering"))
    plays = options.codec in BROWSER_CODECS and not options.overlay
    return {"link": address_of(output), "summary": summary(report, footage.is_photo), "plays": plays}


def copy_original(job: Job, footage: Footage, options: OutputOptions) -> Shown:
    """A copy that any browser plays in step with the result, whatever the upload's format."""
    plain, copy = (
        replace(options, allow_no_face=True, quality="medium", codec="h264"),
        job.folder / "before.mp4",
    )
    edit_file(_Unedited(), footage.path, copy, plain, footage.progress_for(job, "Comparing"))
    return {"link": address_of(copy)}


def find_faces(job: Job, footage: Footage) -> Shown:
    if not (found := list_faces(footage.path, progress=footage.progress_for(job, "Finding faces"))):
        raise DmfError("No face was found.")
    longest = sorted(found, key=lambda face: -face.frames)[:MOST_PORTRAITS]
    return {
        "portraits": [
            {
                "number": face.number,
                "picture": picture_address(face.portrait, job.folder / f"{face.number}.jpg"),
            }
            for face in sorted(longest, key=lambda face: face.number)
        ]
    }


def _suffix(footage: Footage, options: OutputOptions) -> str:
    if options.codec:
        return usual_suffix(CODECS[options.codec])
    if options.overlay:
        return ".png"
    return footage.path.suffix if footage.path.suffix.lower() in BROWSER_PHOTOS else ".jpg"


class _Unedited:
    fingerprint = "unedited"

    def edit(
        self, frames: Iterable[Frame], *, draw_from: float = -math.inf
    ) -> Generator[tuple[Frame, bool], None, None]:
        return ((frame, False) for frame in frames)
