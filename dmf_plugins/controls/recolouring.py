"""Gives a drawn layer another colour. Brightness relative to the art's own colour carries the shading."""

import cv2
import numpy as np

from dmf_core.effects.manifest import ChartSpec, ColourSpec
from dmf_core.layer import ALPHA, CHANNELS, COLOUR, LIFT_UNIT, RETOUCH, TINT, Layer
from dmf_core.light import COLOURFULNESS, LUMA, WHITE
from dmf_plugins.controls.region import keyed, outlined
from dmf_plugins.shared.colour_names import rgb_of

# No material is blacker or whiter, and shading needs room on both sides.
DARKEST, BRIGHTEST = 0.11, {"paint": 0.86, "flame": 0.92, "dye": 0.8}
STRONGEST_TINT = 1.6  # a dye brightens by a lift beyond this, which is flatter but clips no highlight
NOISE = 0.12  # art that is darker than this has more of the model's error in it than shading
FULL = 0.9, 0.85  # a quantile of a dye's strength, and the share of it that counts as all
GREY, LIFT = RETOUCH.stop - 2, RETOUCH.stop - 1

_TO_LUMA = LUMA[None]


def recoloured(layer: Layer, chart: ChartSpec, spec: ColourSpec, rgb: np.ndarray, light: np.ndarray) -> Layer:
    """`rgb` is the new colour under white light, and `light` what the layer was drawn in."""
    rect, within = outlined(chart, spec.within)
    channels = RETOUCH.stop if spec.kind == "dye" else CHANNELS
    result = np.zeros((*layer.shape[:2], max(channels, layer.shape[2])), np.float32)
    result[..., : layer.shape[2]] = layer
    if not rect.empty:
        rgb = rgb * min(1, BRIGHTEST[spec.kind] / (rgb.max() + 1e-6))
        rgb = rgb + max(DARKEST - rgb.max(), 0)
        part = result[rect.slices]
        (_dye if spec.kind == "dye" else _repaint)(part, within, spec, rgb.astype(np.float32), light)
    return result


def _repaint(part: Layer, share: np.ndarray, spec: ColourSpec, rgb: np.ndarray, light: np.ndarray) -> None:
    """A gradient map from black through the new colour, where the art has its own, to the light's white."""
    white = np.ones(3, np.float32) if spec.kind == "flame" else light[WHITE]
    art, new, highlight = (_seen(each * white, light) for each in (rgb_of(spec.art), rgb, np.ones(3)))
    alpha, colour = np.ascontiguousarray(part[..., ALPHA.start]), np.ascontiguousarray(part[..., COLOUR])
    straight = cv2.divide(colour, cv2.merge([np.maximum(alpha, 1e-3)] * 3))
    top = max(float(white @ LUMA), 0.02)
    level, middle = cv2.transform(straight, _TO_LUMA / top), min(float(art @ LUMA) / top, 0.95)
    floor = max(NOISE - middle / 2, 0)
    shine = ((level - middle) / (1 - middle)).clip(0, 1)
    shade = ((level + floor) / (middle + floor)).clip(0, 1) * (1 - shine)
    mapped = cv2.transform(cv2.merge([shade * alpha, shine * alpha]), np.column_stack([new, highlight]))
    if spec.tolerance:
        share = share * keyed(straight, alpha, art, spec.tolerance * top)
    part[..., COLOUR] = colour + share[..., None] * (mapped - colour)
    if spec.kind == "flame":
        part[..., TINT] = _recast(np.ascontiguousarray(part[..., TINT]), art, new)


def _recast(tint: np.ndarray, art: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The light that a flame casts: as much of the new colour as there was of the old."""
    old_cast, new_cast = art - art.mean(), new - new.mean()
    amount = old_cast / (old_cast @ old_cast + 0.01)
    return cv2.transform(tint, np.eye(3) + np.outer(new_cast - old_cast, amount))


def _dye(part: Layer, within: np.ndarray, spec: ColourSpec, rgb: np.ndarray, light: np.ndarray) -> None:
    """The footage turns grey and is tinted anew, so that its own hue does not show through."""
    planes = cv2.split(np.ascontiguousarray(part))
    colour, tint = (cv2.transform(cv2.merge(planes[each]), _TO_LUMA) for each in (COLOUR, TINT))
    cover = _coverage([planes[GREY], planes[ALPHA.start], np.abs(part[..., TINT]).max(2)], within)
    white = light[WHITE] / (light[WHITE] @ LUMA + 1e-6)
    new, art = _seen(rgb * white, light), max(float(rgb_of(spec.art) @ LUMA), DARKEST)
    factor = (1 + tint / np.maximum(cover, 0.05)).clip(0.05)
    lift, scale = _relevelled(factor, planes[LIFT], art, float(new.max()))

    dyed = part.copy()
    dyed[..., COLOUR] = colour[..., None] * (new / art)
    dyed[..., TINT] = cover[..., None] * (scale[..., None] * new - 1)
    dyed[..., GREY], dyed[..., LIFT] = cover, lift * (cover > 0)
    np.copyto(part, dyed, where=within[..., None] > 0)


def _relevelled(
    factor: np.ndarray, lift: np.ndarray, art: float, new: float
) -> tuple[np.ndarray, np.ndarray]:
    """The lift for a dye as bright as `new`, and the tint that then takes the mid-tones to 1.

    A lift multiplies the odds of a level, level / (1 - level), by 1 + lift * LIFT_UNIT.
    """
    middle = (art / factor).clip(0.02, 0.9)
    wanted = middle.clip(new / np.maximum(factor, STRONGEST_TINT), new / np.minimum(factor, 1)).clip(max=0.9)
    unlifted_odds = middle / (1 - middle) / (1 + LIFT_UNIT * lift)
    gain = (wanted / (1 - wanted) / unlifted_odds).clip(1, 1 + LIFT_UNIT)
    return (gain - 1) / LIFT_UNIT, factor * middle / art * (1 + 1 / (gain * unlifted_odds))


def _coverage(strengths: list[np.ndarray], within: np.ndarray) -> np.ndarray:
    """From 0 to 1, by the first of these that the layer uses."""
    for strength in strengths:
        if (drawn := strength[(strength > 0.02) & (within > 0)]).size:
            return (strength / (np.quantile(drawn, FULL[0]) * FULL[1])).clip(0, 1).astype(np.float32)
    return np.zeros_like(within)


def _seen(rgb: np.ndarray, light: np.ndarray) -> np.ndarray:
    """In footage that may have little colour."""
    grey = rgb @ LUMA
    return (grey + light[COLOURFULNESS] * (rgb - grey)).astype(np.float32)
