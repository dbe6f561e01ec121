"""Choosing a name for each input's result."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, count
from pathlib import Path

from dmf_core.errors import DmfError
from dmf_core.media.checks import explained
from dmf_core.media.demuxing import open_video
from dmf_core.media.encoding import default_video_suffix
from dmf_core.media.formats import VIDEO_OUTPUTS, VIDEO_SUFFIXES, CodecName
from dmf_core.media.photo_formats import PHOTO_OUTPUTS, PHOTO_SUFFIXES
from dmf_core.media.photo_reader import photo_format

_MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
# Most browsers can't show HEIC.
_DEFAULT_PHOTOS = {suffix: target.name for suffix, target in PHOTO_OUTPUTS.items() if target.name != "HEIF"}
_LONGEST_LABEL, _LONGEST_NAME = 80, 255  # bytes


def plan_outputs(
    inputs: Sequence[Path], output: Path | str | None, label: str, codec: CodecName | None = None
) -> list[tuple[Path, Path]]:
    """Pair each input, and each video or photo directly inside an input folder, with its output.

    With several inputs, a folder or a slash at its end, `output` is a folder, and is made if need be. No
    output that is named here is an input or another output, and each video's can hold `codec`.
    """
    label = _cut(re.sub(r"[^\w+-]+", "-", label), _LONGEST_LABEL).strip("-") or "edited"
    slashed = isinstance(output, str) and output.endswith(("/", os.sep))
    output = None if output is None else Path(output)
    with explained("Cannot list the inputs"):
        if output and len(inputs) == 1 and not (slashed or inputs[0].is_dir() or output.is_dir()):
            return [(inputs[0], output)]
        found = [
            file for path in inputs for file in (_media_in(path, label, codec) if path.is_dir() else [path])
        ]
    if not found:
        raise DmfError(f"There are no videos or photos in {', '.join(map(str, inputs))}")
    sources = list({os.path.realpath(source): source for source in found}.values())
    if output:
        _make_folder(output)
    taken = {_identity(source) for source in sources}
    jobs = []
    for source in sources:
        folder, suffix = output or source.parent, _result_suffix(source, codec)
        names = (folder / _result_name(source, label, number, suffix) for number in count(1))
        result = next(name for name in names if _identity(name) not in taken)
        taken.add(_identity(result))
        jobs.append((source, result))
    return jobs


def _media_in(folder: Path, label: str, codec: CodecName | None) -> list[Path]:
    """Leaves out hidden files, and the results of an earlier run on this folder."""
    visible = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    files = [path for path in visible if path.suffix.lower() in _MEDIA_SUFFIXES and not path.is_dir()]
    suffixes = {file: _result_suffix(file, codec) for file in files}
    videos = {file for file in files if suffixes[file].lower() in VIDEO_OUTPUTS}
    video_suffixes = {video.suffix for video in videos}  # an earlier run may have had another codec
    wanted = {file: _result_name(file, label, 1, suffixes[file]).casefold() for file in files}
    rivals = Counter(wanted.values())
    results = {
        _result_name(file, label, number + 1, suffix)
        for file in files
        for suffix in (video_suffixes if file in videos else [suffixes[file]])
        for number in range(rivals[wanted[file]])
    }
    return [file for file in files if file.name not in results]


def _make_folder(folder: Path) -> None:
    with explained(f"Cannot make the output folder {folder}"):
        if folder.suffix.lower() in _MEDIA_SUFFIXES and not folder.is_dir():
            raise DmfError(
                f"With several inputs or a folder the output is a folder, not a file like {folder}"
            )
        folder.mkdir(parents=True, exist_ok=True)


def _result_name(source: Path, label: str, number: int, suffix: str) -> str:
    ending = f"-{label}{f'-{number}' if number > 1 else ''}{suffix}"
    return _cut(source.stem, _LONGEST_NAME - len(os.fsencode(ending))) + ending


def _result_suffix(source: Path, codec: CodecName | None) -> str:
    """The input's own, unless we don't write that by default or it names the wrong kind of file."""
    try:
        kind = photo_format(source)
    except DmfError:  # the job will say what is wrong with it
        kind = "JPEG" if source.suffix.lower() in PHOTO_SUFFIXES else None
    if kind is None:
        return _video_suffix(source, codec)
    if source.suffix.lower() in _DEFAULT_PHOTOS:
        return source.suffix
    return next((suffix for suffix, name in _DEFAULT_PHOTOS.items() if name == kind), ".jpg")


def _video_suffix(source: Path, codec: CodecName | None) -> str:
    if not codec and source.suffix.lower() not in VIDEO_OUTPUTS:
        with suppress(DmfError), open_video(source) as container:
            if container.format.name == "gif":
                return ".gif"
    return default_video_suffix(source, codec)


def _cut(text: str, most_bytes: int) -> str:
    """Never inside a character."""
    sizes = accumulate(len(os.fsencode(character)) for character in text)
    return text[: sum(size <= most_bytes for size in sizes)]


def _identity(path: Path) -> str:
    return os.path.realpath(path).casefold()  # many disks ignore case
