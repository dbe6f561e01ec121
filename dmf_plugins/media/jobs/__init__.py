"""Photos, videos and sequences behind the core's interface."""

from dataclasses import replace
from pathlib import Path

from dmf_core import DmfError, OutputOptions, Report
from dmf_core.files import Destination
from dmf_core.interfaces import CodecName, FrameEditor, Media, Progress
from dmf_plugins.media.formats import CODECS, VIDEO_OUTPUTS, VIDEO_SUFFIXES, format_for
from dmf_plugins.media.jobs.photo import edit_photo
from dmf_plugins.media.jobs.sequence import edit_into_sequence
from dmf_plugins.media.jobs.video import edit_video
from dmf_plugins.media.photo.formats import PHOTO_OUTPUTS, PHOTO_SUFFIXES
from dmf_plugins.media.photo.reader import is_photo, photo_format
from dmf_plugins.media.sequence.pattern import is_sequence
from dmf_plugins.media.video.encoding import default_video_suffix, usual_suffix

# Most browsers can't show HEIC.
_DEFAULT_PHOTOS = {suffix: target.name for suffix, target in PHOTO_OUTPUTS.items() if target.name != "HEIF"}


class PhotosAndVideos(Media):
    suffixes = PHOTO_SUFFIXES | VIDEO_SUFFIXES

    def reads(self, source: Path) -> bool:
        """It is asked last, and its job says what is wrong with any other file."""
        return True

    def result_suffix(self, source: Path, codec: CodecName | None) -> str:
        """The input's own, unless we don't write that by default or it names the wrong kind of file."""
        if is_sequence(source):
            own = source.suffix if source.suffix.lower() in _DEFAULT_PHOTOS else ".jpg"
            return usual_suffix(CODECS[codec]) if codec else own
        try:
            kind = photo_format(source)
        except DmfError:  # the job will say what is wrong with it
            kind = "JPEG" if source.suffix.lower() in PHOTO_SUFFIXES else None
        if kind is None:
            return default_video_suffix(source, codec)
        if source.suffix.lower() in _DEFAULT_PHOTOS:
            return source.suffix
        return next((suffix for suffix, name in _DEFAULT_PHOTOS.items() if name == kind), ".jpg")

    def overlay_suffix(self, source: Path, codec: CodecName | None) -> str:
        is_picture = self.result_suffix(source, codec).lower() in PHOTO_SUFFIXES
        return ".png" if is_picture else usual_suffix(CODECS[codec or "prores"])

    def edit(
        self,
        editor: FrameEditor,
        source: Path,
        destination: Destination,
        options: OutputOptions,
        progress: Progress,
    ) -> Report:
        from_frames, into_frames = is_sequence(source), is_sequence(destination.path)
        if is_photo(source):
            edit, result, unused = edit_photo, "a photo", ["start", "end", "codec", "fps"]
        elif into_frames:
            edit, result, unused = edit_into_sequence, "a sequence", ["codec"]
        else:
            edit, result, unused = edit_video, "a video", ["bits"]
        # A name that is neither a photo's nor a video's is refused before a long input is read.
        format_for(destination.path, {**VIDEO_OUTPUTS, **PHOTO_OUTPUTS}, "result")
        report = edit(editor, source, destination, options, progress)
        # Notes and not errors, since a batch may hold other kinds too.
        notes = [f"--{name} does not apply to {result}" for name in unused if vars(options)[name] is not None]
        if options.fps and not from_frames and edit is not edit_photo:
            notes.append("--fps does not apply to a video, which has its own rate")
        return replace(report, notes=(*notes, *report.notes))
