"""Made-up hands and objects in front of a face."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from dmf_plugins.compact.training.draws import Draws


def occlude(source: Tensor, places: Tensor, skin: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """Cover a `share` of the sources; also gives how much of each pixel is covered.

    `places` holds each pixel's x and y from between the eyes in face widths, `skin` each face's colour.
    """
    draw = Draws.fresh(source)
    turn = draw(-1.3, 1.3) + draw.chance(0.2) * draw(0, 2 * math.pi)
    x, y = ((places - torch.cat([draw(-0.55, 0.55), draw(-0.1, 1.1)], 1)) / draw(0.8, 1.35)).split(1, 1)
    x, y = (x * turn.cos() + y * turn.sin()) * draw(-1, 1).sign(), y * turn.cos() - x * turn.sin()

    is_hand = draw.chance(0.75)
    hand_depth, hand_shade = _hand(x, y, draw)
    thing_depth, thing_colour = _thing(x, y, draw, source.roll(1, 0).flip(2))
    hand_colour = (
        skin[..., None, None] * draw(0.8, 1.25) * draw(0.95, 1.05, 3) * hand_shade ** draw(0.9, 1.3, 3)
    )
    inside = torch.lerp(thing_depth, hand_depth, is_hand)
    present = draw.chance(share)
    cover = (inside / draw.log(0.012, 0.04) + 0.5).clamp(0, 1) * present
    shadow = 1 - present * draw(0, 0.45) * torch.sigmoid(inside / draw(0.015, 0.06) + 1)
    colour = torch.lerp(thing_colour, hand_colour, is_hand).clamp(0, 1)
    return torch.lerp(source * shadow, colour, cover), cover


def _hand(x: Tensor, y: Tensor, draw: Draws) -> tuple[Tensor, Tensor]:
    """How far inside a hand each point is, and its shading. Fingers point up from the origin."""
    fan = (torch.arange(4, device=x.device) - 1.5).view(1, 4, 1, 1)
    angle = fan * draw(-0.03, 0.2) + draw(-0.07, 0.07, 4)
    curled = 1 - 0.7 * draw.chance(0.25, 4)
    length = (0.58 - 0.06 * fan.abs()) * curled * draw(0.7, 1.1)
    knuckle, zero = fan * 0.125 * draw(0.7, 1.05), torch.zeros_like(length)
    thumb, arm = draw(0.1, 1.2), draw(-0.5, 0.5)
    one = zero[:, :1] + 1
    # Four fingers, the four bones of the palm, the thumb and the forearm: start, direction, length, radius.
    start_x = torch.cat([knuckle, knuckle * 0.9, 0.15 * one, 0 * one], 1)
    start_y = torch.cat([zero + 0.1, zero + 0.12, 0.55 * one, 0.6 * one], 1)
    angles = torch.cat([angle, math.pi + fan * 0.1 + zero, thumb, math.pi + arm], 1)
    lengths = torch.cat([length, zero + 0.45, 0.5 * one, 3 * one], 1)
    radii = torch.cat([zero + draw(0.055, 0.075), zero + 0.1, 0.08 * one, 0.2 * one], 1)
    x, y = x - start_x + 0.015 * torch.sin(y * draw(4, 9) + draw(0, 6)), y - start_y
    along = torch.minimum((x * angles.sin() - y * angles.cos()).clamp(min=0), lengths)
    off_x, off_y = x - along * angles.sin(), y + along * angles.cos()
    inside = radii - torch.hypot(off_x, off_y)
    weights = torch.softmax(inside / (0.01 + 0.03 * (y > 0)), 1) / radii
    tilt_x, tilt_y = ((weights * offset).sum(1, keepdim=True).clamp(-1, 1) for offset in (off_x, off_y))
    inside = inside.amax(1, keepdim=True)
    rim = 1 - draw(0.05, 0.5) * torch.exp(-inside.clamp(min=0) / draw(0.008, 0.03))
    shade = (1 + tilt_x * draw(-0.25, 0.25) + tilt_y * draw(-0.25, 0.25)) * rim
    return inside, shade * (1 + _mottle(inside, 6) * draw(0, 0.12) + _mottle(inside, 32) * draw(0, 0.05))


def _thing(x: Tensor, y: Tensor, draw: Draws, picture: Tensor) -> tuple[Tensor, Tensor]:
    """A phone, cup, card or microphone: a rounded bar that reaches past the face's edge."""
    half_width, radius = draw.log(0.06, 0.45), draw(0.02, 0.06)
    outside = torch.hypot((x.abs() - half_width + radius).clamp(min=0), (radius - 0.2 - y).clamp(min=0))
    plain = torch.lerp(draw(0, 1), draw(0, 1, 3), draw(0, 1)) * (
        1 + x * draw(-0.8, 0.8) + 0.1 * _mottle(x, 5)
    )
    return radius - outside, torch.lerp(plain, picture.roll(1, 1), draw.chance(0.35) * draw(0, 1))


def _mottle(like: Tensor, cells: int) -> Tensor:
    noise = torch.randn(len(like), 1, cells, cells, device=like.device)
    return functional.interpolate(noise, like.shape[2:], mode="bilinear").clamp(-2, 2)
