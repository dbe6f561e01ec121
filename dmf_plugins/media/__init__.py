"""Reads and writes photos and videos."""

from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Media


@hookimpl(trylast=True)
def dmf_media() -> "Media":
    from dmf_plugins.media.jobs import PhotosAndVideos

    return PhotosAndVideos()
