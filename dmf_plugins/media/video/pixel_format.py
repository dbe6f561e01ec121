"""How much a pixel format holds."""

from dataclasses import dataclass

import av

_CHROMA_NAMES = {(1, 1): "444", (2, 1): "422", (2, 2): "420", (1, 2): "440", (4, 1): "411", (4, 4): "410"}
_DEPTHS = (8, 9, 10, 12, 14, 16)


@dataclass(frozen=True)
class PixelFormat:
    """The default is what nearly all video has: 8-bit YUV 4:2:0."""

    depth: int = 8
    chroma: tuple[int, int] = (2, 2)  # pixels across and down that share a sample
    rgb: bool = False
    alpha: bool = False
    limited: bool = False  # YUV must not use the full range

    @classmethod
    def of(cls, stored: av.VideoFormat) -> "PixelFormat":
        colours = [component for component in stored.components if not component.is_alpha]
        bits = max(component.bits for component in colours)
        depth = next((depth for depth in _DEPTHS if depth >= bits), _DEPTHS[-1])
        alpha = stored.has_palette or len(colours) < len(stored.components)
        if stored.is_rgb or stored.has_palette:
            return cls(depth, (1, 1), rgb=True, alpha=alpha)
        if len(colours) == 1:  # grey, which needs room for the effect's colours
            return cls(depth, alpha=alpha)
        return cls(depth, (4 // stored.chroma_width(4), 4 // stored.chroma_height(4)), alpha=alpha)

    @property
    def planar_name(self) -> str:
        """FFmpeg's name for the format with one plane for each component."""
        alpha = "a" * self.alpha
        family = f"gbr{alpha}" if self.rgb else f"yuv{alpha}{_CHROMA_NAMES[self.chroma]}"
        return f"{family}p{f'{self.depth}le' if self.depth > 8 else ''}"

    @property
    def chroma_name(self) -> str:
        return "RGB" if self.rgb else ":".join(_CHROMA_NAMES[self.chroma])

    @property
    def peak(self) -> int:
        return 2**self.depth - 1

    def is_coarser_than(self, other: "PixelFormat") -> bool:
        return self.chroma[0] > other.chroma[0] or self.chroma[1] > other.chroma[1]


USUAL = PixelFormat()
