"""Random procedural effects. They are all that the shared model ever sees of effects."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.light import COLOURFULNESS, SIDE
from dmf_plugins.authoring.lighting import lit, luma
from dmf_plugins.compact.conditioning import Condition
from dmf_plugins.compact.training.draws import Draws

RECIPE_LENGTH = 512
SOLIDS, CUTOUTS, STAINS = 3, 3, 3


def random_layers(recipes: Tensor, variant: Tensor, condition: Condition) -> Tensor:
    """One layer (channels first) for each row of uniform numbers; `variant` rotates its colours."""
    draw = Draws(recipes)
    source = functional.interpolate(condition.source, scale_factor=2, mode="bilinear")
    axis = torch.linspace(-1, 1, source.shape[2], device=source.device)
    x, y, pixel = axis.view(1, 1, 1, -1), axis.view(1, 1, -1, 1), 2 / len(axis)
    yaw, pitch, roll = (condition.angles[..., None, None] * draw(-0.5, 1.5).clamp(0, 1)).split(1, 1)
    side, phase = condition.light[:, SIDE, None, None], condition.phase[..., None, None]

    colour, alpha, shadow = _solids(x, y, pixel, yaw, pitch, side, draw)
    for _ in range(CUTOUTS):
        depth = draw(-0.25, 0.25)
        paint, cover = _cutout(x + depth * yaw.sin(), y - depth * pitch.sin(), pixel, draw)
        colour, alpha = torch.lerp(colour, paint, cover), torch.lerp(alpha, torch.ones_like(alpha), cover)
    flame, heat = _flame(x + 0.3 * roll * y, y, phase, draw)
    colour = lit(_recoloured(colour, variant), condition.light)
    colour = torch.lerp(colour, lit(_recoloured(flame, variant), condition.light, glow=1), heat)
    alpha = alpha + heat * (1 - alpha)

    tint = _recoloured(_stains(x, y, pixel, source, draw), variant)
    tint = torch.lerp(luma(tint), tint, condition.light[:, COLOURFULNESS, None, None])
    return torch.cat([colour, alpha, tint * (1 - shadow) - 1, _bulges(x, y, draw)], 1)


def _recoloured(colour: Tensor, variant: Tensor) -> Tensor:
    order = (torch.arange(3, device=colour.device) + variant[:, None]) % 3
    return colour.gather(1, order[..., None, None].expand_as(colour))


def _paint(draw: Draws) -> Tensor:
    return torch.lerp(draw(-0.1, 1.1), draw(0, 1, 3), draw(0, 1.3)).clamp(0.02, 1)


def _weave(u: Tensor, v: Tensor, draw: Draws) -> Tensor:
    """Stripes, basket weave or strands, from -1 to 1."""
    u = u + draw(0, 0.04) * torch.sin(v * draw(2, 14) + draw(0, 6))
    fine, crossing = draw.log(15, 170), draw.log(8, 120)
    warp = torch.sin(u * fine + draw(0, 3) * torch.sin(u * fine * 0.37 + v * draw(-9, 9)))
    return torch.tanh(draw(1, 3) * warp * torch.cos(v * crossing * draw.chance(0.6)))


def _solids(
    x: Tensor, y: Tensor, pixel: float, yaw: Tensor, pitch: Tensor, side: Tensor, draw: Draws
) -> tuple[Tensor, Tensor, Tensor]:
    """Glossy, textured ellipsoids that turn with the head: premultiplied colour, alpha and shadow."""
    ray = torch.cat([-yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()], 1)
    right = torch.cat([yaw.cos(), torch.zeros_like(yaw), yaw.sin()], 1)
    down = torch.linalg.cross(ray, right, dim=1)
    origin, present = right * x + down * y, draw.chance(0.55)
    lamp = _unit(right * side - 0.7 * down - ray)
    halfway = _unit(lamp - ray)
    colour, alpha = torch.zeros_like(origin), torch.zeros_like(origin[:, :1])
    shadow, nearest = alpha, alpha + 9
    for _ in range(SOLIDS):
        radii, shown = draw.log(0.05, 0.7, 3) + 0.05, present * draw.chance(0.8)
        start, heading = (origin - draw(-0.45, 0.45, 3)) / radii, ray / radii
        speed = _dot(heading, heading)
        closest = -_dot(start, heading) / speed
        miss = start + closest * heading
        room = 1 - _dot(miss, miss)
        depth = closest - (room.clamp(min=0) / speed).sqrt()
        point = start + depth * heading
        normal = _unit(point / radii)
        gradient = 2 * _length(miss / radii)
        cover = (room / gradient / pixel + 0.5).clamp(0, 1) * shown
        in_front = cover * torch.maximum(((nearest - depth) / pixel + 0.5).clamp(0, 1), 1 - alpha)
        u, v, w = (point * radii).split(1, 1)
        texture = 1 + draw(-0.1, 0.35).clamp(min=0) * _weave(v + w * draw(-1, 1), u, draw)
        diffuse = 0.45 + 0.55 * _dot(normal, lamp).clamp(min=0)
        gloss = draw(0, 0.7) * _dot(normal, halfway).clamp(min=0) ** draw.log(6, 120)
        colour = torch.lerp(colour, (_paint(draw) * texture * diffuse + gloss).clamp(0, 1), in_front)
        nearest = torch.where(cover > 0.5, torch.minimum(nearest, depth), nearest)
        alpha = alpha + cover * (1 - alpha)
        cast = miss + (0.1 * side * right - 0.15 * down) / radii
        shadow = torch.maximum(shadow, shown * draw(0, 0.5) * (1.3 - _dot(cast, cast)).clamp(0, 1))
    return colour, alpha, shadow


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(1, keepdim=True)


def _length(vectors: Tensor) -> Tensor:
    return (_dot(vectors, vectors) + 1e-7).sqrt()  # `norm` across channels is many times slower on a CPU


def _unit(vectors: Tensor) -> Tensor:
    return vectors / _length(vectors)


def _outline(x: Tensor, y: Tensor, draw: Draws) -> tuple[Tensor, Tensor, Tensor]:
    """How far inside a blob, star, box or ring each point is, and the shape's own coordinates."""
    mirrored = draw.chance(0.5)
    x, y, turn = torch.lerp(x, x.abs(), mirrored) - draw(-0.2, 0.7), y - draw(-0.7, 0.7), draw(-1.6, 1.6)
    u, v = x * turn.cos() + y * turn.sin(), y * turn.cos() - x * turn.sin()
    size, squash, power = draw.log(0.08, 0.7), draw(0.7, 2.5), draw.log(1.2, 5)
    radius = (u.abs() ** power + (v * squash).abs() ** power) ** (1 / power)
    lobes = draw(-0.2, 0.25).clamp(min=0) * torch.cos(torch.atan2(v, u) * draw(2, 9).floor())
    inside = (size * (1 + lobes) - radius) / squash.sqrt()
    return torch.lerp(inside, draw.log(0.005, 0.06) - inside.abs(), draw.chance(0.4)), u, v


def _cutout(x: Tensor, y: Tensor, pixel: float, draw: Draws) -> tuple[Tensor, Tensor]:
    """A flat or bevelled sticker, or a patch of hair: straight colour and alpha."""
    inside, u, v = _outline(x, y, draw)
    pattern, hairy = _weave(u, v, draw), draw.chance(0.2)
    cover = (inside / (pixel + hairy * 0.08) + 0.5 + hairy * 0.6 * pattern).clamp(0, 1) * (inside > -0.1)
    colour = torch.lerp(_paint(draw), _paint(draw), draw.chance(0.45) * draw(0, 1) * (0.5 + 0.5 * pattern))
    bevel = draw(-0.4, 0.4) * torch.exp(-inside.abs() / draw(0.005, 0.04)) + v * draw(-0.4, 0.4)
    return (colour + bevel).clamp(0, 1), cover * draw.chance(0.45) * draw(0.1, 3).clamp(max=1)


def _flame(x: Tensor, y: Tensor, phase: Tensor, draw: Draws) -> tuple[Tensor, Tensor]:
    """Looping turbulence that rises: straight colour and alpha."""
    turbulence = torch.zeros_like(x)
    for frequency in (4, 7, 12, 20, 33):
        loops = (frequency * draw(0.3, 0.9)).round()
        wave = frequency * (x * draw(-1.3, 1.3) + y * draw(0.3, 0.9)) + 2 * math.pi * loops * phase
        turbulence = turbulence + torch.sin(wave + 2 * turbulence + draw(0, 6)) * (2 / frequency) ** 0.8
    body = 1 - ((x - draw(-0.3, 0.3)) / draw(0.3, 0.8)) ** 2 - ((y - draw(-0.2, 0.4)) / draw(0.3, 0.7)) ** 2
    heat = (body + 0.6 * turbulence).clamp(0, 1.5)
    colour = (_paint(draw) + heat * draw(0, 0.7, 3)).clamp(0, 1)
    return colour, (heat * draw.log(1, 8)).clamp(0, 1) * draw.chance(0.22)


def _stains(x: Tensor, y: Tensor, pixel: float, source: Tensor, draw: Draws) -> Tensor:
    """Factors that tint skin; some keep to what is reddish in the source, as lipstick keeps off teeth."""
    red, green, _ = source.split(1, 1)
    reddish = ((red - green) / (red + 0.05) * 8 - 0.4).clamp(0, 1)
    factor, present = torch.ones_like(source), draw.chance(0.5)
    for _ in range(STAINS):
        cover = (
            (_outline(x, y, draw)[0] / draw.log(pixel, 0.3) + 0.5).clamp(0, 1) * present * draw.chance(0.8)
        )
        cover = cover * (1 - draw.chance(0.4) * (1 - reddish))
        factor = factor * (1 + cover * (draw(-0.55, 0.15) + draw(-0.25, 0.25, 3)))
    return factor.clamp(0, 1.99)


def _bulges(x: Tensor, y: Tensor, draw: Draws) -> Tensor:
    across = (x.abs() - draw(0, 0.6)) ** 2 + (y - draw(-0.6, 0.6)) ** 2
    bump = (1 - across / draw(0.3, 0.7) ** 2).clamp(min=0) ** 2 * draw.chance(0.25)
    return torch.cat([bump * draw(-0.6, 0.6) * torch.tanh(4 * x), bump * draw(-0.4, 0.4)], 1)
