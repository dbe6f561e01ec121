"""Keeps each effect's traced network in the user's cache, so that a start need not import diffusers."""

import hashlib
import io
import json
import os
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from torch import Tensor

from dmf_core.files import atomic_write
from dmf_core.interfaces import Tolerance
from dmf_plugins.compact.text_model import Drawer, TextModel

CACHE = user_cache_path("dmf", appauthor=False) / "graphs"
MOST_KEPT = 16  # of 12 MB each, or 24 without bf16
_DIGEST_BYTES = 32
_TOLERANCE = "tolerance.json"


def graph_path(*content: object) -> Path:
    """The same for as long as `content`, torch and the code that defines the network are."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    key = hashlib.sha256(repr((content, torch.__version__, code)).encode()).hexdigest()
    return CACHE / f"{key[:32]}.graph"


def load_graph(path: Path) -> TextModel | None:
    """None if it is missing or damaged, or if torch cannot load it."""
    with suppress(Exception):
        stored = path.read_bytes()
        digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if digest == _digest(path, content):
            with suppress(OSError):
                os.utime(path)  # the longest unused go first
            return _model_of(content)
    return None


def save_graph(path: Path, drawer: Drawer, inputs: tuple[Tensor, ...], tolerance: Tolerance) -> TextModel:
    """The model as `load_graph` will give it, also where the cache cannot be written."""
    try:
        # Tracing warns that sizes become constants, which they are. `torch.export` loads too slowly.
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            graph = torch.jit.freeze(torch.jit.trace(drawer.eval(), inputs, check_trace=False))
            content = graph.save_to_buffer(
                _extra_files={_TOLERANCE: json.dumps(np.array(tolerance).tolist())}
            )
        model = _model_of(content)
    except Exception:
        # torch promises nothing of TorchScript from Python 3.14 on, and a graph only saves time.
        return TextModel(drawer, tolerance)
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            draft.write_bytes(_digest(path, content) + content)
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()
    return model


def _digest(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def _model_of(content: bytes) -> TextModel:
    extras = {_TOLERANCE: ""}
    with warnings.catch_warnings(action="ignore"):
        graph = torch.jit.load(io.BytesIO(content), _extra_files=extras)

    def run(*inputs: Tensor) -> Tensor:
        with torch.jit.optimized_execution(False):  # profiling the first passes costs more than it gains
            return graph(*inputs)

    return TextModel(run, Tolerance(*np.array(json.loads(extras[_TOLERANCE]))))
