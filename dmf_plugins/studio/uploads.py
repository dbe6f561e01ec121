"""What the studio does with each kind of upload, once it has arrived."""

from collections.abc import Callable
from pathlib import Path

from dmf_core import DmfError
from dmf_plugins.media.photo.reader import is_photo
from dmf_plugins.studio.footage import Footage
from dmf_plugins.studio.options import Limits, StudioOptions
from dmf_plugins.studio.visit import Visit

Receiver = Callable[[Visit, Path, Limits], None]


def receivers(options: StudioOptions) -> dict[str, Receiver]:
    if options.audience:
        return {"footage": receive_footage}
    return {
        "footage": receive_footage,
        "sticker": _sticker,
        "before": _pair("before"),
        "after": _pair("after"),
    }


def receive_footage(visit: Visit, path: Path, limits: Limits) -> None:
    visit.footage = Footage(path, limits)
    for job in (visit.previewing, visit.searching, visit.rendering):
        job.cancel()
    visit.drop("result", "unedited")
    visit.drop_all("face/")
    visit.keep("footage", path)


def _sticker(visit: Visit, path: Path, _: Limits) -> None:
    from dmf_plugins.authoring.rendering.pictures import Frames

    Frames(path.parent, path.name)
    visit.keep("sticker", path)


def _pair(side: str) -> Receiver:
    def receive(visit: Visit, path: Path, _: Limits) -> None:
        if not is_photo(path):
            raise DmfError(f"{path} is not a photo.")
        visit.keep(f"{side}/{path.name}", path)

    return receive
