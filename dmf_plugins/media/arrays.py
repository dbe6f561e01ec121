"""Arrays and tensors as frames. Each result comes back as its input came."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from dmf_core import DmfError
from dmf_core.frame import ArrayFrame, Frame
from dmf_core.interfaces import Pictures
from dmf_plugins.media.overlay import Traced
from dmf_plugins.media.photo.frame import Photo

LEAST, MOST = -0.25, 4.0  # of floats; resizing overshoots a little, but not to -1 or to 255
_DEEPEST = 65535


class ArrayPictures(Pictures):
    """One picture or a batch: RGB or RGBA, with the channels last or first, as integers or from 0 to 1."""

    def __init__(self, given: Any, overlay: bool) -> None:
        self._given, self._overlay = given, overlay
        array = _as_array(given)
        self.is_batch = array.ndim == 4
        self._channels_first = array.ndim in (3, 4) and array.shape[-1] not in (3, 4)
        self._source = np.moveaxis(array, -3, -1) if self._channels_first else array
        _check(self._source, array.shape)
        self._source = self._source if self.is_batch else self._source[None]
        self._result = np.empty(
            (*self._source.shape[:3], 4 if overlay else self._source.shape[3]), array.dtype
        )
        self._open: dict[int, tuple[int, ArrayFrame | Photo]] = {}

    def frames(self, start: float, step: float) -> Iterator[Frame]:
        for index, picture in enumerate(self._source):
            stored, time = _stored(picture), start + index * step
            is_plain = stored.dtype == np.uint8 and stored.shape[2] == 3
            frame = ArrayFrame(stored, time) if is_plain else Photo(stored, time=time)
            given = Traced(frame) if self._overlay else frame
            self._open[id(given)] = index, frame
            yield given

    def keep(self, edited: Frame) -> None:
        index, frame = self._open.pop(id(edited))
        source, stored = self._source[index], frame.pixels if isinstance(frame, ArrayFrame) else frame.stored
        if isinstance(edited, Traced):
            self._result[index] = edited.overlay().as_array(self._result.dtype.type)
        elif source.dtype.kind == "u":
            self._result[index] = stored
        else:  # what the effect does not reach keeps its exact value, even beyond white
            changed = (stored != _stored(source)).any(2, keepdims=True)
            self._result[index] = np.where(changed, stored / np.float32(_DEEPEST), source)

    def result(self) -> Any:
        array = self._result if self.is_batch else self._result[0]
        array = np.ascontiguousarray(np.moveaxis(array, -1, -3)) if self._channels_first else array
        return sys.modules["torch"].from_numpy(array).to(self._given) if _is_tensor(self._given) else array


def _is_tensor(given: object) -> bool:
    return "torch" in sys.modules and isinstance(given, sys.modules["torch"].Tensor)


def _as_array(given: Any) -> np.ndarray:
    if _is_tensor(given):
        tensor = given.detach().cpu()
        return (tensor.float() if tensor.is_floating_point() and tensor.itemsize < 4 else tensor).numpy()
    try:
        return np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise DmfError(f"Expected one array of pictures, all of one size: {error}") from error


def _check(array: np.ndarray, shape: tuple[int, ...]) -> None:
    is_float = array.dtype.kind == "f"
    is_shaped = array.ndim in (3, 4) and array.shape[-1] in (3, 4) and array.size
    if not (is_shaped and (is_float or array.dtype in (np.uint8, np.uint16))):
        raise DmfError(
            "Expected RGB or RGBA as uint8, uint16 or floats, height x width x 3 or 3 x height x width, "
            f"or a batch of those; but got {array.dtype} {shape}."
        )
    if is_float and not LEAST <= array.min() <= array.max() <= MOST:
        raise DmfError(f"Expected floats from 0 to 1, but they run from {array.min():g} to {array.max():g}.")


def _stored(picture: np.ndarray) -> np.ndarray:
    if picture.dtype.kind == "u":
        return np.array(picture, order="C")
    return np.rint(picture.astype(np.float32, order="C").clip(0, 1) * _DEEPEST).astype(np.uint16)
