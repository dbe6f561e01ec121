"""ICC profiles for colour spaces that a file only names, so that every output format can hold them."""

import struct
from collections.abc import Sequence

import numpy as np

Chromaticities = Sequence[float]  # x and y of white, red, green and blue
Curve = Sequence[
    float
]  # ICC's g, a, b, c and d: light is (a * value + b) ** g from d up, and c * value below

_D65 = (0.3127, 0.3290)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_SMPTE_C = ("SMPTE C", (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070))
SRGB_PRIMARIES = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
ADOBE_RGB_PRIMARIES = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
# Both tables go by the numbers of ITU-T H.273. The curves of SDR video are shown as sRGB's, as browsers do.
_PRIMARIES = {
    5: ("BT.601 625", (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06)),
    6: _SMPTE_C,
    7: _SMPTE_C,
    9: ("BT.2020", (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046)),
    11: ("DCI-P3", (0.314, 0.351, *_P3)),
    12: ("Display P3", (*_D65, *_P3)),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}

_D50 = np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_HEADER_BYTES = 128


def cicp_profile(primaries: int, transfer: int) -> bytes | None:
    """None for sRGB, which is also what unknown numbers are taken for."""
    if primaries not in _PRIMARIES and transfer not in _GAMMAS:
        return None
    name, chromaticities = _PRIMARIES.get(primaries, ("BT.709", SRGB_PRIMARIES))
    if gamma := _GAMMAS.get(transfer):
        return rgb_profile(f"{name}, gamma {gamma}", chromaticities, power_curve(gamma))
    return rgb_profile(name, chromaticities, SRGB_CURVE)


def power_curve(gamma: float) -> Curve:
    return gamma, 1, 0, 0, 0


def rgb_profile(name: str, chromaticities: Chromaticities, curve: Curve) -> bytes:
    """A display profile of ICC version 4."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    points = np.array([x, y, 1 - x - y])
    white, primaries = points[:, 0] / y[0], points[:, 1:]
    to_d50 = np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ white)) @ _BRADFORD)
    colorants = to_d50 @ (primaries * np.linalg.solve(primaries, white))
    tags = {
        "desc": _text(name),
        "cprt": _text("No copyright"),
        "wtpt": b"XYZ \0\0\0\0" + _fixed(_D50),
        "chad": b"sf32\0\0\0\0" + _fixed(to_d50),
    }
    for channel, colorant in zip("rgb", colorants.T, strict=True):
        tags[f"{channel}XYZ"] = b"XYZ \0\0\0\0" + _fixed(colorant)
        tags[f"{channel}TRC"] = struct.pack(">4s4xH2x", b"para", 3) + _fixed(curve)
    table, bodies = struct.pack(">I", len(tags)), b""
    for tag, body in tags.items():
        table += struct.pack(
            ">4sII", tag.encode(), _HEADER_BYTES + 4 + 12 * len(tags) + len(bodies), len(body)
        )
        bodies += body + bytes(-len(body) % 4)
    size, version, date = _HEADER_BYTES + len(table) + len(bodies), 0x04300000, (2026, 1, 1)
    header = struct.pack(">I4xI12s3H6x4s28x", size, version, b"mntrRGB XYZ ", *date, b"acsp") + _fixed(_D50)
    return header.ljust(_HEADER_BYTES, b"\0") + table + bodies


def _text(text: str) -> bytes:
    encoded = text.encode("utf-16-be")
    return struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", len(encoded), 28) + encoded


def _fixed(values: np.ndarray | Sequence[float]) -> bytes:
    return np.round(np.multiply(values, 65536)).astype(">i4").tobytes()
