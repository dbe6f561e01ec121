"""Putting a finished file in place, and never an unfinished one."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from dmf_core.errors import DmfError
from dmf_core.media.checks import explained


def hidden_prefix(output: Path) -> str:
    """Starts the name of each file that we keep beside an output."""
    # A hash, because the output's own name may already be as long as the disk allows.
    return f".dmf-{hashlib.sha256(os.fsencode(output.name)).hexdigest()[:16]}"


class Destination:
    def __init__(
        self, path: Path, source: Path | None, overwrite: bool, on_whole: Callable[[Path], None] | None = None
    ) -> None:
        self.path, self._source, self._overwrite, self._on_whole = path, source, overwrite, on_whole
        self._prefix = hidden_prefix(path)
        self.resume_path = path.parent / f"{self._prefix}.resume"
        with self.writing():
            self._check()

    def writing(self, *others: type[Exception]) -> AbstractContextManager[None]:
        return explained(f"Cannot write {self.path}", *others)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty hidden file beside the output, which is removed unless it is published."""
        draft = self.path.parent / f"{self._prefix}-{secrets.token_hex(4)}.partial"
        try:
            with self.writing():
                draft.touch(exist_ok=False)
                if self.path.exists():  # replacing a private file must not open it to others
                    shutil.copymode(self.path, draft)
            yield draft
        finally:
            if draft.exists():
                draft.unlink()

    def remove_stale_drafts(self) -> None:
        """Only for the job that holds this output's lock."""
        for draft in self.path.parent.glob(f"{self._prefix}-*.partial"):
            draft.unlink(missing_ok=True)

    def publish(self, draft: Path) -> None:
        with self.writing():
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if self._on_whole:
                self._on_whole(draft)
            self._check()  # the name may have been taken while we worked
            draft.replace(self.path)

    def _check(self) -> None:
        if not self.path.parent.is_dir():
            raise DmfError(f"Cannot write {self.path}: there is no folder {self.path.parent}")
        if not (self.path.exists() or self.path.is_symlink()):
            return
        if not self.path.is_file():
            raise DmfError(f"Cannot write {self.path}: it is not a regular file")
        if self._source and self._source.exists() and self.path.samefile(self._source):
            raise DmfError(f"{self.path} is the input, which is never overwritten; choose another output")
        if not self._overwrite:
            raise DmfError(f"{self.path} exists; pass --overwrite to replace it")
