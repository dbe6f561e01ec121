"""Where, and how precisely, the model runs."""

import ctypes
import platform
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from threading import Lock

import torch

from dmf_core.errors import DmfError

MODEL_THREADS = 2
_MPS = Lock()


def pick_device(name: str) -> torch.device:
    """`auto` takes CUDA or Apple silicon when there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    present = ["cpu"]
    if accelerator:
        present += [
            accelerator.type,
            *(f"{accelerator.type}:{i}" for i in range(torch.accelerator.device_count())),
        ]
    if name not in present:
        raise DmfError(f"There is no device {name!r} here. Choose from: auto, {', '.join(present)}.")
    return torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it; emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        native = native and torch.ops.mkldnn._is_mkldnn_bf16_supported()  # ONEDNN_MAX_CPU_ISA may forbid it
    return torch.bfloat16 if native else torch.float32


def inference_dtype(device: torch.device) -> torch.dtype:
    """Every GPU has half precision of one kind; only training needs bf16's range."""
    dtype = fast_dtype(device)
    return torch.float16 if device.type != "cpu" and dtype == torch.float32 else dtype


def keep_freed_memory() -> None:
    """glibc hands large blocks back at once, and faulting them in again is a quarter of a pass."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_threshold, 2**25)


@cache
def _cores() -> int:
    """Read once, since a thread that starts while a pool is open sees the pool's share."""
    return torch.get_num_threads()


def claim(device: torch.device) -> AbstractContextManager:
    """torch aborts if two threads use MPS at once, as two editors in one process could."""
    return _MPS if device.type == "mps" else nullcontext()


@contextmanager
def model_threads(device: torch.device) -> Iterator[ThreadPoolExecutor]:
    """Threads that divide torch's cores between them."""
    keep_freed_memory()
    cores, count = _cores(), 1 if device.type == "mps" else MODEL_THREADS
    pool = ThreadPoolExecutor(count, "dmf-model", torch.set_num_threads, (max(1, cores // count),))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)  # the pool's setting would otherwise pass to the caller's new threads
