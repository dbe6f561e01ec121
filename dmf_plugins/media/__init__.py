"""Reads and writes photos, videos, sequences and arrays."""

from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Media, Pictures


@hookimpl(trylast=True)
def dmf_media() -> "Media":
    from dmf_plugins.media.jobs import PhotosAndVideos

    return PhotosAndVideos()


@hookimpl(trylast=True)
def dmf_pictures(array: object, overlay: bool) -> "Pictures":
    from dmf_plugins.media.arrays import ArrayPictures

    return ArrayPictures(array, overlay)
