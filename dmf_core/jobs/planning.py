"""Choosing a name for each input's result."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from dmf_core.errors import DmfError
from dmf_core.media.checks import explained
from dmf_core.media.formats import VIDEO_OUTPUTS, VIDEO_SUFFIXES
from dmf_core.media.photo_formats import PHOTO_OUTPUTS, PHOTO_SUFFIXES

_DEFAULT_SUFFIXES = {*PHOTO_OUTPUTS, *VIDEO_OUTPUTS} - {".heic", ".heif"}  # most browsers can't show HEIC
_LONGEST_LABEL = 80


def plan_outputs(inputs: Sequence[Path], output: Path | str | None, label: str) -> list[tuple[Path, Path]]:
    """Pair each input, and each video or photo directly inside an input folder, with its output.

    With several inputs, a folder or a slash at its end, `output` is a folder, and is made if need be. No
    output that is named here is an input or another output.
    """
    label = re.sub(r"[^\w+-]+", "-", label)[:_LONGEST_LABEL].strip("-") or "edited"
    slashed = isinstance(output, str) and output.endswith(("/", os.sep))
    output = None if output is None else Path(output)
    with explained("Cannot list the inputs"):
        if output and len(inputs) == 1 and not (slashed or inputs[0].is_dir() or output.is_dir()):
            return [(inputs[0], output)]
        found = [file for path in inputs for file in (_media_in(path, label) if path.is_dir() else [path])]
    if not found:
        raise DmfError(f"There are no videos or photos in {', '.join(map(str, inputs))}")
    sources = list({os.path.realpath(source): source for source in found}.values())
    if output:
        _make_folder(output)
    taken = {_identity(source) for source in sources}
    jobs = []
    for source in sources:
        names = ((output or source.parent) / _result_name(source, label, number) for number in count(1))
        result = next(name for name in names if _identity(name) not in taken)
        taken.add(_identity(result))
        jobs.append((source, result))
    return jobs


def _media_in(folder: Path, label: str) -> list[Path]:
    """Leaves out hidden files, and the results of an earlier run on this folder."""
    suffixes = PHOTO_SUFFIXES | VIDEO_SUFFIXES
    visible = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    files = [path for path in visible if path.suffix.lower() in suffixes and not path.is_dir()]
    results = {_result_name(file, label, 1) for file in files}
    return [file for file in files if file.name not in results]


def _make_folder(folder: Path) -> None:
    with explained(f"Cannot make the output folder {folder}"):
        if folder.suffix.lower() in PHOTO_SUFFIXES | VIDEO_SUFFIXES and not folder.is_dir():
            raise DmfError(
                f"With several inputs or a folder the output is a folder, not a file like {folder}"
            )
        folder.mkdir(parents=True, exist_ok=True)


def _result_name(source: Path, label: str, number: int) -> str:
    suffix = source.suffix
    if suffix.lower() not in _DEFAULT_SUFFIXES:
        suffix = ".jpg" if suffix.lower() in PHOTO_SUFFIXES else ".mp4"
    return f"{source.stem}-{label}{f'-{number}' if number > 1 else ''}{suffix}"


def _identity(path: Path) -> str:
    return os.path.realpath(path).casefold()  # many disks ignore case
