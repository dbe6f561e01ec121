"""Exports the networks as ONNX graphs without weights. Run it after a change to a network's code.

python scripts/export_graphs.py
"""

import io
import warnings

import onnx
import torch

from dmf_core.layer import CHANNELS
from dmf_plugins.compact.modules import Drawer, Refiner
from dmf_plugins.compact.names import (
    IMAGE_GRAPH,
    POSITION_PLANES,
    POSITION_WIDTH,
    SHALLOW_GRAPH,
    TEXT_GRAPH,
    TOKEN_WIDTH,
)
from dmf_plugins.compact.shallow import ShallowDrawer
from dmf_plugins.compact.weights import load_base
from dmf_plugins.image_control import latent
from dmf_plugins.image_control.denoiser import load_denoiser
from dmf_plugins.image_control.inputs import PLACE_PLANES
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.looks.modules import Conditioned, Limited
from dmf_plugins.looks.networks import DENOISER_GRAPH, LIMITS_GRAPH
from dmf_plugins.shared.networks import location_of


def export(module, path, *shapes):
    """In a shape, a name stands for a free dimension."""
    sizes = {"height": 64, "width": 96, "rows": 32, "columns": 48, "patch_rows": 8, "patch_columns": 12}
    inputs = {
        f"input_{i}": torch.rand([sizes.get(side, side) for side in shape]) for i, shape in enumerate(shapes)
    }
    free = {
        name: {axis: side for axis, side in enumerate(shape) if side in sizes}
        for name, shape in zip(inputs, shapes, strict=True)
    }
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer := io.BytesIO(),
            input_names=list(inputs),
            dynamic_axes=free,
            do_constant_folding=False,
            opset_version=18,
            dynamo=False,
        )
    onnx.save(without_weights(onnx.load_from_string(buffer.getvalue()), module), path)


def without_weights(model, module):
    names = {name: name.removeprefix("model.") for name in module.state_dict()}
    for tensor in model.graph.initializer:
        if tensor.name in names:
            tensor.name, tensor.data_location = names[tensor.name], onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=location_of(tensor.name))
            tensor.ClearField("raw_data")
    for node in model.graph.node:
        names |= {name: f"_{len(names) + i}" for i, name in enumerate(node.output)}
        node.input[:], node.output[:] = (
            [names.get(name, name) for name in e] for e in (node.input, node.output)
        )
        node.name = ""
    for output in model.graph.output:
        output.name = names[output.name]
    return model


def main():
    noisy, tokens = (1, CHANNELS, "height", "width"), (1, 2, TOKEN_WIDTH)
    condition = (1, 3, "rows", "columns"), (1, 5), (1, 3), (1, 1), (1, 1)
    export(Drawer(load_base()), TEXT_GRAPH, noisy, tokens, *condition)
    positions = POSITION_PLANES, "patch_rows", "patch_columns", POSITION_WIDTH
    export(ShallowDrawer(load_base()), SHALLOW_GRAPH, positions, tokens, *condition)
    export(Refiner(load_base()), IMAGE_GRAPH, noisy, (1,), *condition)

    noisy, cells = (1, latent.CHANNELS, "height", "width"), ("rows", "columns")
    person = (1, 3, *cells), (1, len(MATTES), *cells), (1, 3, 3), (1, 2)
    place = (1, PLACE_PLANES, *cells), (1, 4)
    others = (1,), (1, latent.TOKEN_WIDTH), (1, 3), cells
    export(Conditioned(load_denoiser()), DENOISER_GRAPH, noisy, *others, *person, *place)
    export(Limited(), LIMITS_GRAPH, noisy, cells, (latent.CHANNELS,))


if __name__ == "__main__":
    main()
