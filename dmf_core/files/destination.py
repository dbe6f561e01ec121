"""Guards an output: the input is never replaced, and another file only when asked."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from dmf_core.errors import DmfError, explained
from dmf_core.files.atomic import draft_of, hidden_prefix, put_in_place


class Destination:
    """An output that the user named. Making one checks the name, so do that before the long work."""

    def __init__(
        self, path: Path, source: Path | None, overwrite: bool, on_whole: Callable[[Path], None] | None = None
    ) -> None:
        self.path, self._source, self._overwrite, self.on_whole = path, source, overwrite, on_whole
        self._prefix = hidden_prefix(path)
        with self.writing():
            self._check()

    def writing(self) -> AbstractContextManager[None]:
        return explained(f"Cannot write {self.path}")

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty hidden file beside the output, which is removed unless it is published."""
        with draft_of(self.path) as draft:
            with self.writing():
                draft.touch(exist_ok=False)
                if self.path.exists():  # replacing a private file must not open it to others
                    shutil.copymode(self.path, draft)
            yield draft

    def remove_stale_drafts(self) -> None:
        """Only for the job that holds this output's lock."""
        for draft in self.path.parent.glob(f"{self._prefix}-*.partial"):
            draft.unlink(missing_ok=True)

    def publish(self, draft: Path) -> None:
        with self.writing():
            if self.on_whole:
                self.on_whole(draft)
            self._check()  # the name may have been taken while we worked
            put_in_place(draft, self.path)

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
