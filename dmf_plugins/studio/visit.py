"""What one open page has uploaded, chosen and made. It all goes when the page does."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image

from dmf_core.frame import Pixels
from dmf_plugins.studio.footage import Footage
from dmf_plugins.studio.job import Job
from dmf_plugins.studio.live import LiveView

MAX_NAME_BYTES = 120


def safe_name(name: str) -> str:
    """A visitor's name for a file, as one that means nothing to any disk."""
    plain = re.sub(r"[^\w .,()+-]", "_", re.split(r"[/\\]", name)[-1])
    return plain.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").strip(" .") or "upload"


class Visit:
    def __init__(self, folder: Path, page: str) -> None:
        self.folder, self.address = folder, f"/studio/visits/{page}"
        self.last_used = time.monotonic()
        self.footage: Footage | None = None
        self.live = LiveView()
        self.previewing, self.searching, self.rendering, self.training = Job(), Job(), Job(), Job()
        self.projects: set[Path] = set()  # those that this page made, and so may change
        self.trained: Path | None = None
        self._kept: dict[str, Path] = {}
        self._offered: dict[str, Path] = {}
        folder.mkdir()

    def new_file(self, name: str) -> Path:
        """A place for a file, in a folder of its own. There is none once the visit has ended."""
        own_folder = self.folder / secrets.token_hex(12)
        own_folder.mkdir()
        return own_folder / safe_name(name)

    @contextmanager
    def discarding_on_error(self, path: Path) -> Iterator[None]:
        try:
            yield
        except BaseException:
            discard(path)
            raise

    def keep(self, role: str, path: Path) -> None:
        """Delete the file that had this role, and give it to one from `new_file`."""
        self.drop(role)
        self._kept[role] = path

    def kept(self, role: str) -> Path | None:
        return self._kept.get(role)

    def all_kept(self, prefix: str) -> list[Path]:
        return [path for role, path in list(self._kept.items()) if role.startswith(prefix)]

    def drop(self, *roles: str) -> None:
        for role in roles:
            if path := self._kept.pop(role, None):
                self._offered.pop(path.parent.name, None)
                discard(path)

    def drop_all(self, prefix: str) -> None:
        self.drop(*(role for role in list(self._kept) if role.startswith(prefix)))

    def offer(self, role: str, path: Path) -> str:
        """Keep a file, and give the address at which this visitor alone gets it."""
        if self.kept(role) != path:
            self.keep(role, path)
        self._offered[path.parent.name] = path
        return f"{self.address}/files/{path.parent.name}"

    def offer_picture(self, role: str, pixels: Pixels) -> str:
        path = self.new_file("picture.jpg")
        Image.fromarray(pixels).save(path, quality=90)
        return self.offer(role, path)

    def offer_copy(self, role: str, path: Path) -> str:
        return self.offer(role, Path(shutil.copyfile(path, self.new_file(path.name))))

    def offered(self, token: str) -> Path | None:
        return self._offered.get(token)

    def touch(self) -> None:
        self.last_used = time.monotonic()

    def end(self) -> None:
        for job in (self.previewing, self.searching, self.rendering, self.training):
            job.cancel()
        self.live.stop()
        # Moved first, so that work which has yet to stop can't add a file while the rest are deleted.
        with suppress(OSError):
            self.folder = self.folder.rename(self.folder.with_suffix(".ended"))
        shutil.rmtree(self.folder, ignore_errors=True)


def discard(path: Path) -> None:
    """Delete a file from `Visit.new_file`, with whatever was written beside it."""
    shutil.rmtree(path.parent, ignore_errors=True)
