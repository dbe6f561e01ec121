"""Trains an effect's LoRA and tokens on the frozen shared model."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from torch import Tensor, nn

from dmf_core.devices import fast_dtype
from dmf_core.layer import ALPHA, CHANNELS, COLOUR, SHIFT, TINT
from dmf_core.light import SIDE
from dmf_plugins.compact.adapter import PREFIX, Adapter, LoraShape, adaptable_layers
from dmf_plugins.compact.network import LATENT_SCALE, SIGMA_MAX, TOKEN_WIDTH, Condition, Denoiser
from dmf_plugins.compact.senses import GREY, Senses
from dmf_plugins.compact.training.draws import Draws
from dmf_plugins.compact.training.lighting import lit_layers, random_light, relit_light, relit_source
from dmf_plugins.compact.training.loop import Budget, fit, training_device
from dmf_plugins.compact.training.losses import slope_of
from dmf_plugins.compact.training.tokens import with_quiet_tokens, with_trained_tokens
from dmf_plugins.compact.weights import load_base
from dmf_plugins.stages import StageProgress

RATE, LATER_RATE = 3e-3, 2e-3  # from scratch, and from another adapter
SQUARED_WEIGHT = 3
RANK = 32
# The finest level and both ends carry the detail.
WIDER_RANKS = {"unet.conv_in": 96, "unet.conv_out": 96, "unet.down_blocks.0": 48, "unet.up_blocks.2": 48}
WITHOUT_TOKEN = 0.03  # the share of examples that teach it to draw nothing unasked


class Examples(NamedTuple):
    """Unlit layers with the conditions that they were rendered for, and photos to pair them with."""

    layers: Tensor  # with a tenth channel: glow
    angles: Tensor
    phases: Tensor
    sides: Tensor
    variants: Tensor
    photos: Tensor | None  # each layer's own photo, if it depends on one
    sources: Tensor
    lights: Tensor
    senses: Tensor  # see `Senses`


class _Student(nn.Module):
    def __init__(self, base: Denoiser, variants: int) -> None:
        super().__init__()
        self.shape = _lora_shape(base)
        self.model = inject_adapter_in_model(LoraConfig(**msgspec.to_builtins(self.shape)), base)
        # The first layer's LoRA has full rank. With the zeros in A rather than B it learns at full speed.
        nn.init.zeros_(self.model.unet.conv_in.lora_A["default"].weight)
        nn.init.dirac_(self.model.unet.conv_in.lora_B["default"].weight)
        self.identifier = nn.Parameter(torch.randn(TOKEN_WIDTH))
        self.variants = nn.Parameter(torch.randn(variants, TOKEN_WIDTH) / 2)

    def take_up(self, start: Adapter) -> None:
        set_peft_model_state_dict(
            self.model, {name.removeprefix(PREFIX): v for name, v in start.lora.items()}
        )
        self.identifier.data = start.identifier.clone()
        known = min(len(self.variants), len(start.variants))
        self.variants.data[:known] = start.variants[:known]

    def loss(self, examples: Examples, senses: Senses, noise: Tensor) -> Tensor:
        with torch.autocast(noise.device.type, enabled=False):
            rows = torch.randint(len(examples.layers), (len(noise),), device=noise.device)
            condition = _condition(examples, senses, rows)
            asked = 1 - Draws.fresh(rows).chance(WITHOUT_TOKEN)
            unlit = examples.layers.index_select(0, rows).float()
            clean = lit_layers(unlit, condition.light).mul_(asked * LATENT_SCALE)
        variants = self.variants.index_select(0, examples.variants[rows])
        tokens = torch.stack([self.identifier.expand_as(variants), variants], 1)
        tokens = torch.where(asked[:, 0] > 0, tokens, self.model.no_text)
        drawn = self.model.draw(noise, condition, tokens)
        # L1 alone gives up on small things that move, such as the arms of glasses.
        return (drawn * slope_of(drawn.detach() - clean, SQUARED_WEIGHT)).sum()


def train_adapter(
    examples: Examples,
    grade: np.ndarray | None,
    budget: Budget,
    checkpoint: Path,
    progress: StageProgress,
    start: Adapter | None = None,
) -> tuple[Adapter, int]:
    """The adapter, and how many steps it took. A similar effect's adapter is a good `start`."""
    device, senses = training_device(), Senses(*examples.senses.tolist())
    torch.manual_seed(0)
    student = _Student(load_base(), int(examples.variants.max()) + 1)
    if start:
        student.take_up(with_trained_tokens(start, load_base()))
    student.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    for name, weight in student.named_parameters():
        if "base_layer" in name:  # frozen, so it need not be cast again at every step
            weight.data = weight.data.to(fast_dtype(device))
    on_device = Examples(*(None if tensor is None else tensor.to(device) for tensor in examples))  # type: ignore[arg-type]
    # Pure noise barely reaches the network, so one draw serves every step.
    noise = SIGMA_MAX * torch.randn(
        3 if device.type == "cpu" else 12, CHANNELS, *examples.layers.shape[2:], device=device
    )
    rate = LATER_RATE if start else RATE
    with disable_input_dtype_casting(student.model):
        steps = fit(
            student, lambda: student.loss(on_device, senses, noise), rate, budget, checkpoint, progress
        )

    channels = torch.zeros(CHANNELS)
    for group in (slice(COLOUR.start, ALPHA.stop), TINT, SHIFT):
        channels[group] = float(examples.layers[:, group].any())
    student.cpu()
    lora = {PREFIX + name: value for name, value in get_peft_model_state_dict(student.model).items()}
    table = None if grade is None else torch.from_numpy(grade)
    adapter = Adapter(student.shape, lora, student.identifier, student.variants, channels, table, senses)
    return with_quiet_tokens(adapter, load_base()), steps


def _lora_shape(base: Denoiser) -> LoraShape:
    layers = adaptable_layers(base)
    ranks = {
        name: rank
        for name, weight in layers.items()
        for prefix, rank in WIDER_RANKS.items()
        if name.startswith(prefix) and weight.ndim == 4
    }
    return LoraShape(RANK, RANK, list(layers), ranks, dict(ranks))


def _condition(examples: Examples, senses: Senses, rows: Tensor) -> Condition:
    photos = (
        torch.randint_like(rows, len(examples.sources)) if examples.photos is None else examples.photos[rows]
    )
    light = examples.lights[photos]
    gain, colourfulness = random_light(light)
    light = relit_light(light, gain, colourfulness)
    light[:, SIDE] = examples.sides[rows] * senses.side
    source = light.new_full((len(rows), *examples.sources.shape[1:]), GREY / 255)
    if senses.source:
        source = relit_source(examples.sources.index_select(0, photos) / 255, gain, colourfulness)
    angles = torch.stack(
        [a * noticed for a, noticed in zip(examples.angles[rows].T, senses.angles, strict=True)], 1
    )
    return Condition(source, light, angles, examples.phases[rows], torch.ones_like(light[:, :1]))
