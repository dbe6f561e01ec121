"""A visitor's camera: each frame comes as a JPEG and goes back edited. None is stored."""

import threading
import time
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from PIL import Image

from dmf_core import DmfError, Editor
from dmf_core.frame import Pixels

MAX_FRAME_BYTES = 2_000_000
MAX_FRAME_SIDE = 1280
SILENT_SECONDS = 10  # after which a camera counts as switched off


class LiveView:
    def __init__(self) -> None:
        self._editor: Editor | None = None
        self._stream: Iterator[Pixels] | None = None
        self._streaming: object = None
        self._waiting: list[tuple[float, Pixels]] = []
        self._last_frame = -np.inf
        self._lock = threading.Lock()

    @property
    def active(self) -> bool:
        return time.monotonic() - self._last_frame < SILENT_SECONDS

    def use(self, editor: Editor | None) -> None:
        """From the next frame on. One that draws the same leaves the stream as it is."""
        if not (editor and self._editor and editor.fingerprint == self._editor.fingerprint):
            self._editor = editor

    def expect_frame(self) -> None:
        self._last_frame = time.monotonic()

    def edit(self, jpeg: bytes) -> bytes:
        if not self._lock.acquire(blocking=False):
            raise DmfError("Send one frame at a time.")
        try:
            pixels = self._edited(_decoded(jpeg))
        finally:
            self._lock.release()
        encoded = BytesIO()
        Image.fromarray(pixels).save(encoded, "JPEG", quality=88)
        return encoded.getvalue()

    def stop(self) -> None:
        self._stream, self._last_frame = None, -np.inf

    def _edited(self, pixels: Pixels) -> Pixels:
        editor, stream, self._stream = self._editor, self._stream, None  # a stream that fails is over
        if editor is None:
            return pixels
        if stream is None or self._streaming != (editor, pixels.shape):
            waiting = self._waiting = []
            stream = editor.apply_frames(iter(waiting.pop, None), real_time=True)
        self._waiting.append((time.monotonic(), pixels))
        edited = next(stream)
        self._stream, self._streaming = stream, (editor, pixels.shape)
        return edited


def _decoded(jpeg: bytes) -> Pixels:
    try:
        with Image.open(BytesIO(jpeg), formats=["JPEG"]) as image:
            if max(image.size) > MAX_FRAME_SIDE:
                raise DmfError(f"A camera's frame may be {MAX_FRAME_SIDE} pixels a side at most.")
            return np.asarray(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise DmfError("A camera's frame must be a JPEG.") from error
