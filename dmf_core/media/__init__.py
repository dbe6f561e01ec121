"""Reading and writing photos and videos."""

from dmf_core.interfaces import Quality
from dmf_core.media.encoding import default_video_suffix
from dmf_core.media.formats import VIDEO_SUFFIXES
from dmf_core.media.photo_formats import PHOTO_SUFFIXES
from dmf_core.media.photo_reader import is_photo, read_photo
from dmf_core.media.reading import read_frames

__all__ = [
    "PHOTO_SUFFIXES",
    "VIDEO_SUFFIXES",
    "Quality",
    "default_video_suffix",
    "is_photo",
    "read_frames",
    "read_photo",
]
