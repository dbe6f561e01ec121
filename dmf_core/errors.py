"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class DmfError(Exception):
    """A problem that the user can mend. The message is one line that names the cause."""


class FootageError(DmfError):
    """A problem with what the frames show. A job adds its file's name."""


class NoFaceError(DmfError):
    """There is no face to edit, or none with a number that was asked for."""


@contextmanager
def explained(problem: str, *others: type[Exception]) -> Iterator[None]:
    """Turn failures of the disk and `others` into a DmfError that starts with `problem`."""
    expected: tuple[type[Exception], ...] = (OSError, *others)
    try:
        yield
    except expected as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise DmfError(f"{problem}: {reason}") from error
