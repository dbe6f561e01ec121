"""Loops over pixels, compiled by Numba.

Numba takes 0.7 s and 130 MB to start, even with its own cache. So the machine code is kept in dmf's, and
llvmlite alone loads it.
"""

import ctypes
import inspect
import struct
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from threading import Lock
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from dmf_core.cache import cached

ZERO, HALF, ONE, PEAK = np.array(
    [0, 0.5, 1, 255], np.float32
)  # a plain number would make a kernel's sums 64 bits wide

_ENTRY = "dmf_kernel"
_LLVM = Lock()
_Kinds = tuple[
    tuple[np.dtype, int] | None, ...
]  # for each array its type and number of axes; None for integers


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """The function takes integers and arrays, and writes into arrays.

    It sees a picture as rows of plain values, `picture[y, channels * x + channel]`, which may have any
    length. It checks no bounds, allocates nothing and calls only its inner functions. It frees the GIL.
    """

    @wraps(function)
    def run(*arguments: Any) -> None:
        kinds: list[tuple[np.dtype, int] | None] = []
        words, copies = [], []
        for each in arguments:
            if isinstance(each, np.ndarray):
                if not (each.flags.c_contiguous or _has_rows(each)):
                    copies.append((each, each := each.copy()))
                kinds.append((each.dtype, min(each.ndim, 2)))
                words += _words(each)
            else:
                kinds.append(None)
                words.append(int(each))
        _loaded(function, tuple(kinds))[0](struct.pack(f"{len(words)}q", *words))
        for given, copy in copies:
            if given.flags.writeable:
                given[:] = copy

    return run


def _has_rows(array: np.ndarray) -> bool:
    """A rectangle of a picture needs no copy."""
    return array.ndim > 1 and (row := array[0]).flags.c_contiguous and array.strides[0] >= row.nbytes


def _words(array: np.ndarray) -> list[int]:
    """Numba's layout. An array has two owners, its size, the item's, its address, shape and strides."""
    item, rows = array.itemsize, len(array)
    if array.ndim == 1:
        return [0, 0, rows, item, array.ctypes.data, rows, item]
    pitch = array.strides[0] if rows > 1 else array.nbytes
    return [0, 0, array.size, item, array.ctypes.data, rows, pitch // item, pitch, item]


@cache
def _loaded(function: Callable[..., None], kinds: _Kinds) -> tuple[Callable[[bytes], None], object]:
    """The machine code's entry, and the engine that holds it."""
    with _LLVM:
        return _load(function, kinds)


@cache  # for a thread that has waited for the same kernel
def _load(function: Callable[..., None], kinds: _Kinds) -> tuple[Callable[[bytes], None], object]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(*cpu, opt=3, jit=True)
    sources = [Path(file).read_bytes() for file in (inspect.getfile(function), __file__)]
    key = function.__name__, kinds, sources, cpu, machine.triple, llvm.llvm_version_info
    code = cached("kernels", key, lambda: machine.emit_object(_compiled(function, kinds)))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(_ENTRY)), engine


def _compiled(function: Callable[..., None], kinds: _Kinds) -> Any:
    from numba import cfunc, from_dtype, njit, types

    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "fastmath": {"contract"}}
    inner = njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    given = [types.Array(from_dtype(kind[0]), kind[1], "C") if kind else types.int64 for kind in kinds]
    entry = cfunc(types.void(types.CPointer(types.Tuple(given))), **options)(lambda row: inner(*row[0]))
    module = llvm.parse_assembly(entry.inspect_llvm())
    module.get_function(entry.native_name).name = _ENTRY
    if any(f.is_declaration and f.name.lower().startswith(("numba", "nrt")) for f in module.functions):
        raise TypeError(f"The kernel {function.__name__} may raise or allocate, which needs Numba's runtime.")
    return module
