"""TorchScript may fail at any step, since torch does not support it from Python 3.14 on."""

import pytest
import torch
from samples import GLASSES, changed

from dmf_core import Editor, Settings
from dmf_plugins.authoring.faces import bundled_portrait
from dmf_plugins.compact import graph_cache
from dmf_plugins.compact.text_model import Drawer


def drawn():
    return Editor(GLASSES, settings=Settings(device="cpu")).apply_image(bundled_portrait().pixels)


@pytest.mark.parametrize("step", ["trace", "freeze", "load"])
def test_the_eager_network_draws_the_same_where_torchscript_fails(tmp_path, monkeypatch, step):
    traced, forward, failures = drawn(), Drawer.forward, []

    def fail(*_, **__):
        failures.append(step)
        raise AttributeError("__annotations__")

    if step != "load":  # which meets the graph that is already cached, too
        monkeypatch.setattr(graph_cache, "CACHE", tmp_path)
    if step == "trace":
        monkeypatch.setattr(
            Drawer, "forward", lambda *inputs: (fail if torch.jit.is_tracing() else forward)(*inputs)
        )
    else:
        monkeypatch.setattr(torch.jit, step, fail)
    assert (
        not changed(traced, drawn(), 1).any() and changed(traced, bundled_portrait().pixels, 60).sum() > 400
    )
    assert failures and not list(tmp_path.iterdir())
