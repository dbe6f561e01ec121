"""Running out of memory, which each library reports in its own way."""

import errno
import gc
import re
from collections.abc import Iterator

from dmf_core.errors import DmfError

_WORDINGS = re.compile(
    r"insufficient memory|out of memory|not enough memory|bad[_ ]alloc|memory allocation"
    r"|(cannot|can't|could not|failed to|unable to) allocate"
    r"|can't start new thread|failed to map segment",  # a thread's stack and a library need room too
    re.IGNORECASE,
)


def is_out_of_memory(error: BaseException) -> bool:
    return any(map(_says_out_of_memory, _with_causes(error)))


def release_memory(error: BaseException) -> None:
    """An error's traceback holds on to the failed job's pictures, and the next job needs the room."""
    for cause in _with_causes(error):
        cause.__traceback__ = None
    if is_out_of_memory(error):
        gc.collect()


def _says_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError):
        return True
    # These two kinds quote a file's name, which may say anything.
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    return not isinstance(error, DmfError) and bool(_WORDINGS.search(str(error)))


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
