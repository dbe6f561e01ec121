"""Choosing a name for each input's result."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, count
from pathlib import Path

from dmf_core.errors import DmfError, explained
from dmf_core.files import COUNTER, is_numbered
from dmf_core.interfaces import CodecName
from dmf_core.jobs.media import media_for, media_suffixes

_LONGEST_LABEL, _LONGEST_NAME = 80, 255  # bytes


def plan_outputs(
    inputs: Sequence[Path],
    output: Path | str | None,
    label: str,
    codec: CodecName | None = None,
    overlay: bool = False,
) -> list[tuple[Path, Path]]:
    """Pair each input, and each video or photo directly inside an input folder, with its output.

    With several inputs, a folder or a slash at its end, `output` is a folder, and is made if need be. No
    output that is named here is an input or another output, and each video's can hold `codec`.
    """
    label = _cut(re.sub(r"[^\w+-]+", "-", label), _LONGEST_LABEL).strip("-") or "edited"
    label += "-overlay" * overlay
    means_folder = isinstance(output, str) and output.endswith(("/", os.sep))
    output = None if output is None else Path(output)
    means_folder |= bool(output and not output.suffix and any(map(is_numbered, inputs)))

    @cache  # it reads the file's header
    def suffix_of(file: Path) -> str:
        return (media_for(file).overlay_suffix if overlay else media_for(file).result_suffix)(file, codec)

    with explained("Cannot list the inputs"):
        if output and len(inputs) == 1 and not (means_folder or inputs[0].is_dir() or output.is_dir()):
            if is_numbered(output):
                _make_folder(output.parent)
            return [(inputs[0], output)]
        found = [
            file
            for path in inputs
            for file in (_media_in(path, label, suffix_of) if path.is_dir() else [path])
        ]
    if not found:
        raise DmfError(f"There are no videos or photos in {', '.join(map(str, inputs))}")
    sources = list({os.path.realpath(source): source for source in found}.values())
    if output:
        _make_folder(output)
    taken = {_identity(source) for source in sources}
    jobs = []
    for source in sources:
        names = _names_for(source, output, label, suffix_of(source), is_video=bool(codec))
        result = next(name for name in names if _identity(name) not in taken)
        taken.add(_identity(result))
        jobs.append((source, result))
    return jobs


def _names_for(source: Path, folder: Path | None, label: str, suffix: str, is_video: bool) -> Iterator[Path]:
    """The best first. Numbered frames keep their names, in a folder of their own."""
    if is_numbered(source) and is_video:
        source = source.with_stem(COUNTER.sub("", source.stem).strip("._- ") or "frames")
    elif is_numbered(source):
        _make_folder(folder := folder or source.parent / label)
        yield folder / (source.stem + suffix)
    for number in count(1):
        yield (folder or source.parent) / _result_name(source, label, number, suffix)


def _media_in(folder: Path, label: str, suffix_of: Callable[[Path], str]) -> list[Path]:
    """Leaves out hidden files, and the results of an earlier run on this folder."""
    visible = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    suffixes = media_suffixes()
    files = [path for path in visible if path.suffix.lower() in suffixes and not path.is_dir()]
    firsts = {file: _result_name(file, label, 1, suffix_of(file)).casefold() for file in files}
    rivals, present = Counter(firsts.values()), {file.suffix for file in files}
    results = {
        _result_name(file, label, number + 1, suffix)
        for file in files
        for suffix in present  # an earlier run may have had another codec
        for number in range(rivals[firsts[file]])
    }
    return [file for file in files if file.name not in results]


def _make_folder(folder: Path) -> None:
    with explained(f"Cannot make the output folder {folder}"):
        if folder.suffix.lower() in media_suffixes() and not folder.is_dir():
            raise DmfError(
                f"With several inputs or a folder the output is a folder, not a file like {folder}"
            )
        folder.mkdir(parents=True, exist_ok=True)


def _result_name(source: Path, label: str, number: int, suffix: str) -> str:
    ending = f"-{label}{f'-{number}' if number > 1 else ''}{suffix}"
    return _cut(source.stem, _LONGEST_NAME - len(os.fsencode(ending))) + ending


def _cut(text: str, most_bytes: int) -> str:
    """Never inside a character."""
    sizes = accumulate(len(os.fsencode(character)) for character in text)
    return text[: sum(size <= most_bytes for size in sizes)]


def _identity(path: Path) -> str:
    return os.path.realpath(path).casefold()  # many disks ignore case
