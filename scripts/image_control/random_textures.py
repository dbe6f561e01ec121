"""Random specks, strokes and veins, as latents. The token describes them but does not place them."""

import math

import torch
from random_edits import Recipe, ramp
from torch import Tensor
from torch.nn import functional

from dmf_plugins.image_control.condition import Person
from dmf_plugins.image_control.inputs import CELL
from dmf_plugins.image_control.latent import CHANNELS, TINT

REACH = 8  # pixels from a mark's middle to its end, at most
SHAPES = 6  # that the marks of one kind are drawn from


def clouds(like: Tensor, knots: int) -> Tensor:
    noise = torch.randn(len(like), 1, knots, knots, device=like.device)
    return functional.interpolate(noise, like.shape[2:], mode="bicubic")


def random_footprint(like: Tensor) -> Tensor:
    edge = torch.rand(len(like), 1, 1, 1, device=like.device)
    return ramp(clouds(like, 3) + 0.25 * clouds(like, 7), -1.1 + 0.6 * edge, 0.8 - 1.1 * edge)


def _marks(recipe: Recipe, density: Tensor, widths: tuple[float, float], longest: float) -> Tensor:
    """The summed cover of scattered marks, each of its own size, direction, bend and strength."""
    count, _, rows, columns = density.shape

    def scatter(spread: Tensor | float) -> Tensor:
        return spread * (2 * torch.rand(count, SHAPES, 1, 1, device=density.device) - 1)

    width = recipe.between(*map(math.log, widths)).exp()
    length = torch.maximum(width * 1.15, recipe.between(-0.5 * longest, longest))
    crowding = recipe.between(math.log(0.01), math.log(0.6)).exp() * recipe.between(-1, 5).clamp(0, 1)
    sizes = scatter(recipe.between(0.1, 0.6)).exp()
    angle = recipe.between(0, math.pi) + scatter(recipe.between(0.2, 1.3) ** 2)
    steps = torch.arange(-REACH, REACH + 1.0, device=density.device)
    x, y = steps - scatter(0.5), steps[:, None] - scatter(0.5)
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    distance = (along / length) ** 2 + ((across - scatter(0.06) * along**2) / width) ** 2
    shapes = (-((distance / sizes**2) ** recipe.between(0.9, 1.8))).exp()
    chance = density * crowding / (math.pi * width * length * SHAPES)
    throws = torch.rand(count, SHAPES, rows, columns, device=density.device)
    even = recipe.between(0, 0.9)
    strengths = (throws < chance) * (even + (1 - even) * (throws / (chance + 1e-9)).clamp(max=1))
    kernels = shapes.flatten(0, 1)[:, None]
    covers = functional.conv2d(strengths.flatten(0, 1)[None], kernels, padding=REACH, groups=len(kernels))
    return covers.view_as(strengths).sum(1, keepdim=True)


def texture(recipe: Recipe, person: Person, footprint: Tensor) -> Tensor:
    where = functional.interpolate(footprint, scale_factor=float(CELL), mode="bilinear")
    density = where * (recipe.sometimes(0.6) * clouds(where, 8)).exp()
    hair, skin, _ = person.colours[..., None, None].unbind(1)

    def tint() -> Tensor:
        fixed = (recipe.between(-0.95, 0.5) + 0.25 * recipe.signed(3)).clamp(-0.95, 1)
        own = (hair * recipe.between(0.5, 1.1) / (skin + 0.02) - 1).clamp(-0.95, 1)
        return torch.lerp(fixed, own, recipe.between(-1, 1.5).clamp(0, 1))

    first, second = tint(), tint()
    fine = _marks(recipe, density, (0.5, 1.5), 5) * recipe.between(0.5, 2.2)
    coarse = _marks(recipe, density, (0.9, 4), 6) * recipe.between(0.3, 1.8)
    waves = torch.lerp(clouds(where, 10), clouds(where, 28), recipe.between(0, 1))
    veins = (-((waves / recipe.between(0.04, 0.25)) ** 2)).exp() * where * recipe.between(-4, 1).clamp(min=0)
    cover = 1 - (-fine - veins - where * recipe.sometimes(0.4)).exp()
    other = torch.lerp(first, second, recipe.sometimes())
    tints = (1 + first * cover) * (1 + other * (1 - (-coarse).exp())) - 1
    return functional.pad(tints, (0, 0, 0, 0, TINT.start, CHANNELS - TINT.stop))
