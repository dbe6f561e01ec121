"""The threads on which models run, and the libraries' own."""

import ctypes
import os
import platform
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from threading import Lock, local

import cv2
from threadpoolctl import ThreadpoolController

MODEL_THREADS = 2
NICENESS = 5  # of a model that draws in the background
_MPS, _thread = Lock(), local()


def keep_freed_memory() -> None:
    """glibc hands large blocks back at once, and faulting them in again is a quarter of a pass."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, most_arenas, libc = -1, -3, -8, ctypes.CDLL(None)
        libc.malloc_trim(0)  # what loading has left
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 2**25)
        libc.mallopt(most_arenas, 1)  # or each thread would keep what it has freed to itself


@contextmanager
def claim(device: object) -> Iterator[None]:
    """torch aborts if two threads use MPS at once, as two editors in one process could."""
    with _MPS if str(device).startswith("mps") else nullcontext():
        yield


@contextmanager
def model_threads(device: object, background: bool = False) -> Iterator[ThreadPoolExecutor]:
    """The stages fill the cores, so BLAS and OpenCV get no threads of their own, which spin when idle."""
    keep_freed_memory()
    count, torch = 1 if str(device).startswith("mps") else MODEL_THREADS, sys.modules.get("torch")

    def start() -> None:
        _thread.in_background = background
        if background and sys.platform == "linux":  # elsewhere it would slow the whole process
            os.nice(NICENESS)
        if torch:
            torch.set_num_threads(max(1, _torch_cores() // count))

    with ExitStack() as stack:
        stack.enter_context(_blas().limit(limits=1))
        stack.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        if torch:  # the pool's setting would otherwise pass to the caller's new threads
            stack.callback(torch.set_num_threads, _torch_cores())
        pool = ThreadPoolExecutor(count, "dmf-model", start)
        stack.callback(pool.shutdown, cancel_futures=True)
        yield pool


def in_background() -> bool:
    """Whether this thread draws for frames that don't wait, and so should leave them half the cores."""
    return getattr(_thread, "in_background", False)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _torch_cores() -> int:
    """Read once, since a thread that starts while a pool is open sees the pool's share."""
    return sys.modules["torch"].get_num_threads()
