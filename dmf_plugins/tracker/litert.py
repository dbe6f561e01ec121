"""Runs the bundled `.tflite` models."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

_loaded = threading.local()  # an interpreter serves one thread at a time
_STDERR, _STDERR_LOCK = 2, threading.Lock()


def run_model(name: str, image: np.ndarray) -> list[np.ndarray]:
    if name not in vars(_loaded):
        vars(_loaded)[name] = _load(name)
    interpreter, image_index, output_indices = vars(_loaded)[name]
    interpreter.set_tensor(image_index, image[None])
    interpreter.invoke()
    return [interpreter.get_tensor(index)[0] for index in output_indices]


def _load(name: str) -> tuple[Interpreter, int, list[int]]:
    model = (Path(__file__).with_name("models") / f"{name}.tflite").read_bytes()
    with _muted_stderr():
        interpreter = Interpreter(model_content=model, num_threads=1)
        interpreter.allocate_tensors()
    outputs = [output["index"] for output in interpreter.get_output_details()]
    return interpreter, interpreter.get_input_details()[0]["index"], outputs


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """LiteRT announces itself from C, and has no setting against it."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(_STDERR), "wb") as original:
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(original.fileno(), _STDERR)
