"""The names of a sequence's files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dmf_core import DmfError
from dmf_core.files import COUNTER, is_numbered
from dmf_plugins.media.checks import explained
from dmf_plugins.media.photo.formats import PHOTO_SUFFIXES

_LAST_NUMBER = re.compile(r"(.*?)([0-9]+)([^0-9]*)", re.DOTALL)


def is_sequence(path: Path) -> bool:
    return is_numbered(path) and path.suffix.lower() in PHOTO_SUFFIXES


class Pattern(NamedTuple):
    folder: Path
    head: str
    digits: int  # at least
    tail: str

    @classmethod
    def of(cls, path: Path) -> "Pattern":
        *_, counter = COUNTER.finditer(path.stem)
        digits = len(counter[0]) if counter[0].startswith("#") else int(counter[1] or 1)
        return cls(path.parent, path.name[: counter.start()], digits, path.name[counter.end() :])

    @property
    def path(self) -> Path:
        return self.folder / f"{self.head}%0{self.digits}d{self.tail}"

    def name(self, number: int) -> str:
        return f"{self.head}{number:0{self.digits}}{self.tail}"

    def files(self) -> dict[int, Path]:
        """Those that exist, by their numbers, in order."""
        with explained(f"Cannot list {self.folder}"):
            names = [path.name for path in self.folder.iterdir()]
        shape = re.compile(f"{re.escape(self.head)}([0-9]+){re.escape(self.tail)}")
        numbers = (int(found[1]) for name in names if (found := shape.fullmatch(name)))
        present = set(names)
        return {n: self.folder / self.name(n) for n in sorted(numbers) if self.name(n) in present}


def as_sequences(inputs: Sequence[Path]) -> list[Path]:
    """The inputs, with a pattern in place of numbered pictures and of a folder that holds some."""
    groups, result = _grouped(path for path in inputs if path.is_file()), []
    patterns = {file: pattern for pattern, files in groups.items() for file in files}
    for pattern, files in groups.items():
        if len(files) < len(pattern.files()):
            raise DmfError(f"These are only some frames of {pattern.path}; give that with --start and --end")
    for path in inputs:
        if path.is_dir():
            with explained(f"Cannot list {path}"):
                result += [pattern.path for pattern in _grouped(sorted(path.iterdir()))] or [path]
        else:
            result.append(patterns[path].path if path in patterns else path)
    return list(dict.fromkeys(result))


def _grouped(paths: Iterable[Path]) -> dict[Pattern, set[Path]]:
    """Two or more pictures whose names differ only in their last number."""
    groups: dict[Pattern, dict[Path, int]] = defaultdict(dict)
    for path in paths:
        is_picture = path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".")
        if is_picture and (parts := _LAST_NUMBER.fullmatch(path.stem)):
            groups[Pattern(path.parent, parts[1], 0, parts[3] + path.suffix)][path] = len(parts[2])
    patterns = {
        pattern._replace(digits=min(files.values())): set(files)
        for pattern, files in groups.items()
        if len(files) > 1
    }
    for pattern, named in patterns.items():
        if odd := named - set(pattern.files().values()):
            raise DmfError(f"{min(odd)} is not numbered like the other frames of {pattern.path}")
    return patterns
