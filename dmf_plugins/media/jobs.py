"""Photos and videos behind the core's interface."""

from pathlib import Path

from dmf_core import DmfError, OutputOptions, Report
from dmf_core.files import Destination
from dmf_core.interfaces import CodecName, FrameEditor, Media, Progress
from dmf_plugins.media.formats import VIDEO_OUTPUTS, VIDEO_SUFFIXES, format_for
from dmf_plugins.media.photo.formats import PHOTO_OUTPUTS, PHOTO_SUFFIXES
from dmf_plugins.media.photo.job import edit_photo
from dmf_plugins.media.photo.reader import is_photo, photo_format
from dmf_plugins.media.video.encoding import default_video_suffix
from dmf_plugins.media.video.job import edit_video

# Most browsers can't show HEIC.
_DEFAULT_PHOTOS = {suffix: target.name for suffix, target in PHOTO_OUTPUTS.items() if target.name != "HEIF"}


class PhotosAndVideos(Media):
    suffixes = PHOTO_SUFFIXES | VIDEO_SUFFIXES

    def reads(self, source: Path) -> bool:
        """It is asked last, and its job says what is wrong with any other file."""
        return True

    def result_suffix(self, source: Path, codec: CodecName | None) -> str:
        """The input's own, unless we don't write that by default or it names the wrong kind of file."""
        try:
            kind = photo_format(source)
        except DmfError:  # the job will say what is wrong with it
            kind = "JPEG" if source.suffix.lower() in PHOTO_SUFFIXES else None
        if kind is None:
            return default_video_suffix(source, codec)
        if source.suffix.lower() in _DEFAULT_PHOTOS:
            return source.suffix
        return next((suffix for suffix, name in _DEFAULT_PHOTOS.items() if name == kind), ".jpg")

    def edit(
        self,
        editor: FrameEditor,
        source: Path,
        destination: Destination,
        options: OutputOptions,
        progress: Progress,
    ) -> Report:
        edit = edit_photo if is_photo(source) else edit_video
        # A name that is neither a photo's nor a video's is refused before a long input is read.
        format_for(destination.path, {**VIDEO_OUTPUTS, **PHOTO_OUTPUTS}, "result")
        return edit(editor, source, destination, options, progress)
