"""What training minimizes. Each draws its own batch and never waits for the device."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.effects.manifest import ChartSpec
from dmf_core.layer import LIFT_UNIT
from dmf_plugins.authoring.lighting import luma
from dmf_plugins.image_control.condition import Condition, Person, Place, place_of
from dmf_plugins.image_control.inputs import CELL, cells_of
from dmf_plugins.image_control.latent import CHANNELS, GREYING, SIGMA_MAX, SOFTENING, TINT
from dmf_plugins.looks.latents import at_chart_size, in_range, support_of
from dmf_plugins.looks.training.examples import Examples, Samples
from dmf_plugins.looks.training.noising import cropped, denoising_cost, random_gain, random_sigmas
from dmf_plugins.looks.training.textures import footprint_of

Denoise = Callable[[Tensor, Tensor, Condition, Tensor], Tensor]  # noisy latents, sigmas, conditions, variants

TEXTURE_STEPS = 12
CROP = 28  # cells
STRONG_CHANGE = 0.09  # from 0 to 1
OUT_OF_RANGE, ROUGH, UNEVEN, IDLE = 5.0, 10.0, 4.0, 0.02  # the weights of penalties


def composited(layer: Tensor, samples: Samples) -> Tensor:
    """What the core's compositing does, with a gradient."""
    (fine, blotches), (grey, lift) = (layer[:, part].split(1, 1) for part in (SOFTENING, GREYING))
    soft = (samples.before - fine * samples.fine - blotches * samples.blotches).clamp(min=0)
    level = luma(soft)
    beneath = torch.lerp(soft, level * (1 + LIFT_UNIT * lift) / (1 + LIFT_UNIT * lift * level), grey)
    painted = beneath * (1 - layer[:, 3:4]) * (1 + layer[:, TINT]) + layer[:, :3]
    return torch.lerp(samples.before, painted.clamp(max=1), samples.matte)


def _held_at(limited: Tensor, drawn: Tensor) -> Tensor:
    """The limited values, with a gradient that can lead back into the range but never further out."""
    excess, held = drawn.detach() - limited, limited + drawn - drawn.detach()
    held.register_hook(lambda gradient: gradient * (gradient * excess >= 0))
    return held


class Objective:
    steps, rate = 1, 1.2e-3

    def __init__(self, examples: Examples, spec: ChartSpec, device: torch.device) -> None:
        self.spec, self.device = spec, device
        self.channels, self.senses = torch.ones(CHANNELS, device=device), torch.ones(2, device=device)
        self.footprint = torch.ones(cells_of(spec), device=device)
        self._people = Person(*(part.to(device) for part in examples.people))
        self._variants, self._targets = examples.variants.to(device), examples.targets.to(device)
        self._place = Place(*(part.to(device) for part in place_of(spec)))

    def loss(self, denoise: Denoise) -> Tensor:
        raise NotImplementedError

    def _rows(self, count: int) -> Tensor:
        return torch.randint(len(self._targets), (count,), device=self.device)

    def _given(self, count: int) -> Tensor:
        return functional.pad(self.senses, (1, 0), value=1).expand(count, -1)


class PhotoObjective(Objective):
    """The layer, once composited, should turn the before into the after.

    No one has seen a pair's clean layer, so the latest that was drawn for it is noised in its place.
    """

    def __init__(self, examples: Examples, spec: ChartSpec, device: torch.device) -> None:
        super().__init__(examples, spec, device)
        if spec.matte:
            self.channels[SOFTENING] = 0
        else:  # or the chart's edge could show
            self.footprint = functional.pad(self.footprint[1:-1, 1:-1], (1, 1, 1, 1))
        self._batch = 16 if device.type == "cuda" else 4 if spec.matte else 2
        first = Samples.of(self._targets[:32, 0])
        change = (first.after - first.before).square() * first.matte * first.weight
        self._usual = (change.square().sum() / change.sum()).sqrt().item() / 2 + 1e-3
        self._whole = self._cost(first.before, first).item() + 1e-9
        # Or the least slip in a colour would outweigh the whole of a gentle retouch.
        self.channels[: TINT.stop] = min(1, self._usual / STRONG_CHANGE)
        self._support = support_of(self.footprint, self.channels)
        self._clean = torch.zeros(len(self._targets), *self._support.shape[1:], device=device)

    def loss(self, denoise: Denoise) -> Tensor:
        rows, gain = self._rows(self._batch), random_gain(self._batch, self.device)
        person = self._people.rows(rows).relit(gain)
        condition = Condition.of(person, self._place, self.footprint[None, None], self._given(len(rows)))
        sigma, clean = random_sigmas(len(rows), 0.8, self.device), self._clean[rows]
        level = sigma.view(-1, 1, 1, 1)
        drawn = denoise(clean + level * torch.randn_like(clean), sigma, condition, self._variants[rows])
        limited = in_range(drawn.detach())
        layer = _held_at(limited, drawn) * self._support
        self._clean[rows] = torch.where(level == SIGMA_MAX, limited, clean)
        samples = Samples.of(self._targets[rows, torch.randint_like(rows, self._targets.shape[1])]).relit(
            gain
        )
        photo = self._cost(composited(at_chart_size(layer, self.spec), samples), samples) / self._whole
        rough = sum(layer.diff(dim=axis).square().mean() for axis in (2, 3))
        # Under a matte the plainest layer is the same everywhere, which also suits hair of another shape.
        plain = UNEVEN * layer.var((2, 3)).mean() if self.spec.matte else IDLE * layer.abs().mean()
        return photo + OUT_OF_RANGE * (drawn - limited).square().mean() + ROUGH * rough + plain

    def _cost(self, picture: Tensor, samples: Samples) -> Tensor:
        """Beyond the edit's usual size an error counts less: there the mattes of the two disagree."""
        errors = functional.smooth_l1_loss(picture, samples.after, reduction="none", beta=self._usual)
        return (errors * samples.weight * samples.matte).mean()


class TextureObjective(Objective):
    """The usual denoising loss, on crops of each pair's own tint."""

    steps, rate = TEXTURE_STEPS, 2.5e-3

    def __init__(self, examples: Examples, spec: ChartSpec, device: torch.device) -> None:
        super().__init__(examples, spec, device)
        self.channels = functional.pad(self.channels[TINT], (TINT.start, CHANNELS - TINT.stop))
        self.senses[1] = 0
        self.footprint = footprint_of(examples, spec).to(device)
        self._crop, self._batch = min(CROP, *self.footprint.shape), 64 if device.type == "cuda" else 8
        self._marked = (self.footprint > 0).nonzero()

    def loss(self, denoise: Denoise) -> Tensor:
        rows = self._rows(self._batch)
        middles = self._marked[torch.randint_like(rows, len(self._marked))]
        corner = [
            (middle - self._crop // 2).clamp(0, side - self._crop)
            for middle, side in zip(middles.T, self.footprint.shape, strict=True)
        ]
        tint, weight = cropped(
            self._targets, rows, [CELL * start for start in corner], CELL * self._crop
        ).split(3, 1)
        planes, footprint = (
            cropped(each, rows * 0, corner, self._crop)
            for each in (self._place.planes, self.footprint[None, None])
        )
        place, person = (
            self._place._replace(planes=planes),
            self._people.rows(rows).relit(random_gain(len(rows), self.device)),
        )
        person = person._replace(pixels=person.pixels + 0 * footprint, mattes=person.mattes + 0 * footprint)
        clean = functional.pad(tint, (0, 0, 0, 0, TINT.start, CHANNELS - TINT.stop))
        sigma = random_sigmas(len(rows), 0.06, self.device)
        noisy = clean + sigma.view(-1, 1, 1, 1) * torch.randn_like(clean)
        drawn = denoise(
            noisy, sigma, Condition.of(person, place, footprint, self._given(len(rows))), self._variants[rows]
        )
        return (denoising_cost(drawn, clean, sigma) * weight).mean()
