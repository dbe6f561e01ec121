"""The encoded frames of an unfinished video.

SQLite gives what resuming needs: a kill or a full disk rolls back to the last commit, and a second
job on the same output is locked out.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from dmf_core import DmfError
from dmf_plugins.media.video.writer import EncodedFrame

FRAMES_PER_COMMIT = 100  # at least; a commit waits for the next I-frame

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA cache_size = 32;  -- pages; rows are only appended and read in order
    PRAGMA secure_delete = OFF;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS job (key TEXT, complete INTEGER);
    COMMIT;
"""
_FRAMES = "frames (ticks INTEGER, duration INTEGER, is_key INTEGER, data BLOB, alpha BLOB, edited INTEGER)"


class Spool:
    """Holds the work saved under `key`, and drops any other."""

    def __init__(self, path: Path, key: str) -> None:
        self._path = path
        self._uncommitted = 0
        try:
            self._open(key)
        except sqlite3.DatabaseError as error:
            self._database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise DmfError(f"Another job is writing the same output in {path.parent}") from error
            if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise
            path.unlink()
            self._open(key)

    def _open(self, key: str) -> None:
        self._path.touch(0o600)
        self._database = sqlite3.connect(self._path.absolute(), timeout=0, check_same_thread=False)
        self._database.executescript(_SCHEMA)
        job = self._database.execute("SELECT complete FROM job WHERE key = ?", [key]).fetchone()
        if job is None:
            with self._database:
                self._database.execute("DELETE FROM job")
                self._database.execute("DROP TABLE IF EXISTS frames")  # another release's has other columns
                self._database.execute(f"CREATE TABLE {_FRAMES}")
                self._database.execute("INSERT INTO job VALUES (?, 0)", [key])
        self.complete = bool(job and job[0])
        totals = "SELECT count(*), total(edited), max(ticks + duration) FROM frames"
        self.frames, edited, resume_at = self._database.execute(totals).fetchone()
        self.edited = int(edited)
        self.resume_at: int | None = resume_at  # the ticks of the first frame that is still to do

    def add(self, frame: EncodedFrame, edited: bool) -> None:
        # A new encoder starts with an I-frame, so work can only be taken up just before one.
        if frame.is_key and self._uncommitted >= FRAMES_PER_COMMIT:
            self._commit()
        self._database.execute("INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?)", (*frame, edited))
        self._uncommitted += 1
        self.frames += 1
        self.edited += edited

    def mark_complete(self) -> None:
        self._database.execute("UPDATE job SET complete = 1")
        self._commit()
        self.complete = True

    def __iter__(self) -> Iterator[EncodedFrame]:
        rows = self._database.execute(
            "SELECT ticks, duration, is_key, data, alpha FROM frames ORDER BY rowid"
        )
        return map(EncodedFrame._make, rows)

    def close(self) -> None:
        """Leaves the file only if it holds work to resume."""
        self._database.close()
        if self.frames == self._uncommitted:
            self.discard()

    def discard(self) -> None:
        self._database.close()
        self._path.unlink(missing_ok=True)

    def _commit(self) -> None:
        self._database.commit()
        self._uncommitted = 0
