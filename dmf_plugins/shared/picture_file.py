"""A picture that a command writes, under the same rules as the results of `dmf apply`."""

from pathlib import Path

from dmf_core.files import Destination
from dmf_core.frame import Pixels
from dmf_plugins.media.formats import format_for
from dmf_plugins.media.photo.formats import PHOTO_OUTPUTS
from dmf_plugins.media.photo.frame import Photo
from dmf_plugins.media.photo.writer import write_photo


class PictureFile:
    """Making one checks the name, so do that before the long work."""

    def __init__(self, path: Path, source: Path | None = None, overwrite: bool = False) -> None:
        self._format = format_for(path, PHOTO_OUTPUTS, "picture")
        self._destination = Destination(path, source, overwrite)

    def save(self, pixels: Pixels) -> None:
        with self._destination.draft() as draft, self._destination.writing():
            write_photo(draft, Photo(pixels), self._format, "high")
            self._destination.publish(draft)
