"""HDR to SDR, as a colour table. The transfer functions are those of ITU-R BT.2100.

FFmpeg's own tone mapper takes two seconds to start and shows white paper as mid grey.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

TONE_MAPPED_NOTE = "HDR ({}) was tone-mapped to SDR"

_WHITE = 203  # cd/m2 of white paper in HDR (ITU-R BT.2408)
_PEAKS = {"HLG": 1000, "PQ": 4000}  # cd/m2 that become full white
_KNEE = 0.25  # light below this share of white is kept as it is
_BRIGHTEST_PAINT = 2  # times white; at the peak, a white hat would shine like a lamp
_DISPLAY_GAMMA = 2.4
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
_STEPS = 49
_HEADER = f"LUT_3D_SIZE {_STEPS}"


def tone_map(signal: np.ndarray, transfer: str, wide_gamut: bool) -> np.ndarray:
    """HDR R'G'B' to BT.709 R'G'B', both from 0 to 1 in the last axis."""
    light = (_pq_light(signal) if transfer == "PQ" else _hlg_light(signal)) / _WHITE
    if wide_gamut:
        light = np.maximum(light @ _BT2020_TO_BT709.T, 0)
    peak = _PEAKS[transfer] / _WHITE
    brightest = np.maximum(light.max(-1, keepdims=True), _KNEE)
    # Scaling channels together keeps hue but makes highlights garish; one by one, it bleaches them.
    together = light * _roll_off(brightest, peak) / brightest
    return ((together + _roll_off(light, peak)) / 2) ** (1 / _DISPLAY_GAMMA)


def undo_tone_map(
    shown: np.ndarray, transfer: str, wide_gamut: bool, cover: np.ndarray | float
) -> np.ndarray:
    """The inverse of `tone_map`, but for the highlights of paint, whose opacity is `cover`."""
    linear, peak = shown**_DISPLAY_GAMMA, _PEAKS[transfer] / _WHITE
    top = np.maximum(linear.max(-1, keepdims=True), _KNEE)
    brightest = _undo_roll_off(top, 0, peak)
    light = _undo_roll_off(2 * linear, top / brightest, peak)
    light *= 1 - cover * np.maximum(1 - _BRIGHTEST_PAINT / brightest, 0)
    if wide_gamut:
        light = light @ np.linalg.inv(_BT2020_TO_BT709).T
    return (_pq_signal if transfer == "PQ" else _hlg_signal)(np.maximum(light * _WHITE, 1e-9))


@contextmanager
def tone_mapping_steps(transfer: str, wide_gamut: bool) -> Iterator[list[str]]:
    """Filters that apply `tone_map`. They read their table when they are built, within this context."""
    with TemporaryDirectory(prefix="dmf-") as folder:
        table = Path(folder, "table.cube")
        np.savetxt(table, _table(transfer, wide_gamut), "%.4f", header=_HEADER, comments="")
        quoted = re.sub(r"\W", r"\\\g<0>", str(table), flags=re.ASCII)
        yield ["scale=flags=bilinear", "format=gbrp16le", f"lut3d=file={quoted}"]  # fastest at 16 bits


def _table(transfer: str, wide_gamut: bool) -> np.ndarray:
    signal = np.indices([_STEPS] * 3).reshape(3, -1)[::-1].T / (_STEPS - 1)  # red runs fastest
    return tone_map(signal, transfer, wide_gamut)


def _roll_off(light: np.ndarray, peak: float) -> np.ndarray:
    """Reinhard's curve above the knee, reaching 1 at `peak`."""
    over, limit = ((np.clip(value, _KNEE, peak) - _KNEE) / (1 - _KNEE) for value in (light, peak))
    return np.minimum(light, _KNEE) + (1 - _KNEE) * over * (1 + over / limit**2) / (1 + over)


def _undo_roll_off(total: np.ndarray, slope: np.ndarray | float, peak: float) -> np.ndarray:
    """Solves `slope * light + _roll_off(light) = total`, which is quadratic above the knee."""
    excess = np.maximum(total - _KNEE * (1 + slope), 0) / (1 - _KNEE)
    square, linear = slope + ((1 - _KNEE) / (peak - _KNEE)) ** 2, slope + 1 - excess
    over = 2 * excess / (linear + np.sqrt(linear**2 + 4 * square * excess))
    return np.minimum(total / (1 + slope), _KNEE) + (1 - _KNEE) * over


def _pq_signal(light: np.ndarray) -> np.ndarray:
    power = (light / 10000) ** (1305 / 8192)
    return ((107 / 128 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def _hlg_signal(light: np.ndarray) -> np.ndarray:
    shown = light / _PEAKS["HLG"]
    scene = 12 * shown * (shown @ _BT2020_LUMINANCE)[..., None] ** (-1 / 6)
    upper = 0.17883277 * np.log(np.maximum(scene, 1) - 0.28466892) + 0.55991073
    return np.where(scene <= 1, np.sqrt(scene) / 2, upper)


def _pq_light(signal: np.ndarray) -> np.ndarray:
    power = signal ** (32 / 2523)
    return 10000 * (np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)) ** (8192 / 1305)


def _hlg_light(signal: np.ndarray) -> np.ndarray:
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, upper)
    return _PEAKS["HLG"] * scene * (scene @ _BT2020_LUMINANCE)[..., None] ** 0.2
