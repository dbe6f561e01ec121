"""Writes under a hidden name, and renames what is finished."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def hidden_prefix(output: Path) -> str:
    """Starts the name of each file that we keep beside an output."""
    # A hash, because the output's own name may already be as long as the disk allows.
    return f".dmf-{hashlib.sha256(os.fsencode(output.name)).hexdigest()[:16]}"


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A free name beside `path`. The file or folder made there is removed unless it has been renamed."""
    draft = path.parent / f"{hidden_prefix(path)}-{secrets.token_hex(4)}.partial"
    try:
        yield draft
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def put_in_place(draft: Path, path: Path) -> None:
    if draft.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Where to write a file or make a folder, which takes the place of `path` if the block succeeds."""
    with draft_of(path) as draft:
        yield draft
        put_in_place(draft, path)
