"""Reads what `dmf dataset` wrote, or any pairs in its layout."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from dmf_core.effects.effect import file_sha256
from dmf_core.errors import DmfError, explained
from dmf_core.frame import Pixels
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.stable_diffusion.training.loop import Example


class _Record(msgspec.Struct):
    source_file_name: str
    edited_file_name: str
    prompt: str


class Records(Sequence[Example]):
    """Pictures are read as they are needed: the paper has 240,000 pairs."""

    def __init__(self, dataset: Path) -> None:
        self._folder = dataset / "train"
        path = self._folder / "metadata.jsonl"
        if not path.is_file():
            raise DmfError(f"{dataset} has no train/metadata.jsonl. Make a dataset with: dmf dataset")
        self.digest, self._records = file_sha256(path), []
        for number, line in enumerate(path.read_bytes().removeprefix(BOM_UTF8).splitlines(), 1):
            with explained(f"{path}, line {number}", msgspec.MsgspecError, UnicodeDecodeError):
                self._records += [msgspec.json.decode(line, type=_Record)] if line.strip() else []
        if not self._records:
            raise DmfError(f"{path} holds no record.")
        names = {name for r in self._records for name in (r.source_file_name, r.edited_file_name)}
        if missing := sorted(name for name in names if not (self._folder / name).is_file()):
            raise DmfError(f"{path} names {len(missing)} pictures that are missing, such as {missing[0]}.")
        self.size = len(read_photo(self._folder / self._records[0].source_file_name))

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: Any) -> Any:
        record = self._records[index]
        return Example(
            self._read(record.edited_file_name), record.prompt, self._read(record.source_file_name)
        )

    def _read(self, name: str) -> Pixels:
        pixels = read_photo(self._folder / name)
        if pixels.shape[:2] != (self.size, self.size):
            raise DmfError(f"{self._folder / name} must be {self.size}x{self.size}, like the first picture.")
        return pixels
