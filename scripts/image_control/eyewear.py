"""Draws glasses on a batch of faces. No teacher outlines rims, and these have exact mattes."""

import torch
from chance import Chance
from torch import Tensor

from dmf_plugins.image_control.window import SIDE, SPAN

PIXEL = SPAN / SIDE  # in face widths


def with_glasses(
    chance: Chance, picture: Tensor, places: Tensor, head: Tensor, hair: Tensor, worn: Tensor
) -> tuple[Tensor, Tensor]:
    """The picture and the matte. `places` has each pixel's x and y in the space that `head` maps to."""
    head = head[..., None, None]
    across, down, back, origin = (head[:, :2, column] for column in range(4))
    origin = origin + back * chance.uniform(-0.17, -0.08) + down * chance.normal(0.025, 0.025)
    offset, area = places - origin, _cross(across, down).clamp(min=0.2)
    x, y = _cross(offset, down) / area, _cross(across, offset) / area

    width, height, power = chance.uniform(0.165, 0.23), chance.uniform(0.09, 0.2), chance.uniform(2, 4.5)
    middle = width + chance.uniform(0.03, 0.06)
    u = (x.abs() - middle) / width
    v = (y + u * chance.normal(0, 0.015)) / height
    u = u * (1 + v.clamp(-1, 1) * chance.uniform(-0.03, 0.2))
    radius = (u.abs() ** power + v.abs() ** power) ** (1 / power) + 1e-4
    beyond = (radius - 1) * ((u * width) ** 2 + (v * height) ** 2).sqrt() / radius  # the lens's edge
    thickness = chance.uniform(-5, -3).exp()
    lower = chance.uniform(0.45, 1) * (1 - 0.8 * chance.happens(0.2))
    rims = _stroke(beyond.abs(), thickness * torch.lerp(lower, torch.ones_like(v), (0.3 - v).clamp(0, 1)))
    top = height * chance.uniform(0.25, 0.75)
    between = (beyond > 0) * (x.abs() < middle + width + 0.05)
    rims = torch.maximum(rims, _stroke((y + top).abs(), thickness) * between)
    for side in (-1, 1):
        hinge = origin + across * side * (middle + width + 0.02) - down * top
        arm = back * 0.68 + across * side * (0.54 - middle - width) + down * 0.03
        along = (((places - hinge) * arm).sum(1, True) / (arm * arm).sum(1, True)).clamp(0, 1)
        stroke = _stroke((places - hinge - along * arm).norm(dim=1, keepdim=True), thickness * 1.2)
        rims = torch.maximum(rims, stroke * (head[:, 2:, 0] * side < 0.08) * (1 - hair))
    rims, lenses = rims * worn, (0.5 - beyond / PIXEL).clamp(0, 1) * worn

    dark = chance.happens(0.3)
    opacity = torch.lerp(chance.uniform(0, 0.14), chance.uniform(0.55, 1.2), dark)
    opacity = (opacity * (1 - v * chance.uniform(0, 0.25))).clamp(0, 1)
    gleam = (chance.field(22) - chance.uniform(0.3, 3)).clamp(0, 1) * chance.uniform()
    glass = chance.colour() * chance.uniform() ** 3 * (1 + 0.5 * chance.field(14, 3))
    shadow = (rims + lenses * opacity).roll((2, 1), (2, 3)).clamp(max=1) * chance.uniform(0, 0.4)
    picture = torch.lerp(picture * (1 - shadow), glass.clamp(0, 1), lenses * opacity)
    picture = torch.lerp(picture, chance.uniform(0.6, 1, 3), lenses * gleam)
    frame = chance.colour() * (1 - 0.85 * chance.happens(0.55))
    frame = (frame + (chance.field(40) - 0.5).clamp(min=0) * chance.uniform(0, 0.5)).clamp(0, 1)
    matte = torch.maximum((rims * 1.4).clamp(max=1), lenses * dark)
    return torch.lerp(picture, frame, rims), matte


def _cross(first: Tensor, second: Tensor) -> Tensor:
    return first[:, :1] * second[:, 1:] - first[:, 1:] * second[:, :1]


def _stroke(distance: Tensor, thickness: Tensor) -> Tensor:
    """How much of each pixel a line covers."""
    return torch.minimum((0.5 + (thickness / 2 - distance) / PIXEL).clamp(0, 1), thickness / PIXEL)
