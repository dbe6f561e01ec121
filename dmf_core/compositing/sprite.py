"""A layer in the form that composites fastest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from dmf_core.charts.chart import BLOCK
from dmf_core.frame import weighted_sum
from dmf_core.layer import DISPLACEMENT, PAINT, RETOUCH, TINT, Layer

_ONE_BLOCK = np.ones((BLOCK, BLOCK), np.uint8)
_BRIGHTEST_BYTE = 2  # a tint that multiplies by more, as a screen blend does, needs floating point


@dataclass(frozen=True)
class Part:
    values: np.ndarray
    blocks: np.ndarray  # true where anything is drawn, and next to it
    blank: int = 0  # the value that changes nothing; for a tint, it stands for the factor 1

    @classmethod
    def of(cls, values: np.ndarray, blank: int = 0) -> "Part | None":
        untouched = cv2.inRange(values, (blank,) * 4, (blank,) * 4)
        corners = cv2.erode(untouched, _ONE_BLOCK, anchor=(0, 0))[::BLOCK, ::BLOCK]
        blocks = cv2.erode(corners, np.ones((3, 3), np.uint8)) == 0
        return cls(values, blocks, blank) if blocks.any() else None


@dataclass(frozen=True, eq=False)
class Sprite:
    """Paint and tint have four channels of 8 bits, which OpenCV resamples fastest. None draws nothing."""

    paint: Part | None = None  # premultiplied colour, and alpha
    tint: Part | None = None
    displacement: Part | None = None
    retouch: Part | None = None

    @classmethod
    def of(cls, layer: Layer) -> "Sprite":
        planes = cv2.transpose(layer.reshape(-1, layer.shape[2])).reshape(-1, *layer.shape[:2])
        paint, tint, displacement, retouch = (
            group if group.any() else None
            for group in (planes[each] for each in (PAINT, TINT, DISPLACEMENT, RETOUCH))
        )
        return cls(
            None if paint is None else Part.of(_bytes(paint, 255)),
            None if tint is None else _factors(tint),
            None if displacement is None else Part.of(cv2.merge(list(displacement))),
            None if retouch is None else Part.of(_bytes(retouch, 255)),
        )

    @property
    def parts(self) -> tuple[Part | None, ...]:
        return self.paint, self.tint, self.displacement, self.retouch

    def towards(self, other: "Sprite", share: float) -> "Sprite":
        """A blend of two sprites of one size. Towards `Sprite()`, it fades."""
        if share in (0, 1):
            return other if share else self
        pairs = zip(self.parts, other.parts, strict=True)
        return Sprite(*(_blend([(first, 1 - share), (second, share)]) for first, second in pairs))

    def enlarged(self) -> "Sprite":
        """With its paint doubled in size, linear sampling is as sharp as cubic and five times as fast."""
        if self.paint is None:
            return self
        doubled = cv2.resize(self.paint.values, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        # Cubic overshoot would draw a bright line round a pale prop.
        brightest = cv2.dilate(self.paint.values, np.ones((3, 3), np.uint8))
        cv2.min(doubled, cv2.resize(brightest, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), doubled)
        return replace(self, paint=replace(self.paint, values=doubled))


def _bytes(planes: Iterable[np.ndarray], unit: int) -> np.ndarray:
    return cv2.merge([cv2.convertScaleAbs(plane.clip(min=0), alpha=unit) for plane in planes])


def _factors(tint: np.ndarray) -> Part | None:
    factors = [*(tint + 1), np.ones_like(tint[0])]
    if (brightest := 1 + max(float(tint.max()), 0)) > _BRIGHTEST_BYTE:
        return Part.of(cv2.merge(factors).clip(min=0), 1)
    return Part.of(_bytes(factors, unit := int(255 / brightest)), unit)


def _blend(shares: list[tuple[Part | None, float]]) -> Part | None:
    drawn = [(part, share) for part, share in shares if part is not None]
    if not drawn:
        return None
    (first, first_share), (second, second_share) = (*drawn, (drawn[0][0], 0.0))[:2]
    blank, blocks = min(first.blank, second.blank), first.blocks | second.blocks
    if not blank and first.values.dtype == np.uint8:
        return Part(weighted_sum(first.values, first_share, second.values, second_share), blocks)
    first_gain, second_gain = (
        share * (blank / part.blank if blank else 1)
        for part, share in ((first, first_share), (second, second_share))
    )
    rest = blank * (1 - first_share - second_share)
    depth = cv2.CV_8U if first.values.dtype == second.values.dtype == np.uint8 else cv2.CV_32F
    values = cv2.addWeighted(first.values, first_gain, second.values, second_gain, rest, dtype=depth)
    return Part(values, blocks, blank)
