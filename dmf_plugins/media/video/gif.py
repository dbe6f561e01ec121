"""What GIF alone needs: palettes, and a coarse clock."""

from collections.abc import Iterable, Iterator

import av
from av.filter import Graph

from dmf_plugins.media.colour import Colour, is_rgb
from dmf_plugins.media.filters import add_filter, describe
from dmf_plugins.media.timeline import TICK, TICKS_PER_SECOND

_STEP = TICKS_PER_SECOND // 100
_SHORTEST_DELAY = 2 * _STEP  # browsers stretch anything shorter to a tenth of a second


class Paletter:
    """Gives each frame its own palette, which is exact for a frame of up to 255 colours."""

    def __init__(self) -> None:
        self._graph: Graph | None = None

    def convert(self, image: av.VideoFrame, colour: Colour) -> av.VideoFrame:
        if not is_rgb(image):
            image.colorspace, image.color_range = colour.matrix, colour.range
        self._graph = self._graph or _palette_graph(image)
        self._graph.push(image)
        return self._graph.vpull()


def _palette_graph(first: av.VideoFrame) -> Graph:
    graph = Graph()
    steps = (describe(first), "scale=flags=bicubic+accurate_rnd+full_chroma_int", "format=bgra", "split")
    nodes = [add_filter(graph, step) for step in steps]
    graph.link_nodes(*nodes)
    choose = add_filter(graph, "palettegen=stats_mode=single")
    apply = add_filter(graph, "paletteuse=new=1:dither=sierra2_4a")
    nodes[-1].link_to(apply, 0, 0)
    nodes[-1].link_to(choose, 1, 0)
    choose.link_to(apply, 0, 1)
    apply.link_to(add_filter(graph, "buffersink"))
    graph.configure()
    return graph


class GifTrack:
    """Turns paletted PNG packets into a GIF's."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stream = stream
        self.dropped = 0

    def convert(self, packets: Iterable[av.Packet]) -> Iterator[av.Packet]:
        decoder = av.CodecContext.create("png", "r")
        decoder.thread_count = 1  # so that each packet gives its image at once
        earliest = 0
        for packet in packets:
            ticks = round((packet.pts or 0) / _STEP) * _STEP
            if ticks < earliest:
                self.dropped += 1
                continue
            earliest = ticks + _SHORTEST_DELAY
            (image,) = decoder.decode(packet)
            image.pts, image.time_base = ticks, TICK
            for encoded in self._stream.encode(image):
                encoded.duration = max(packet.duration or 0, _SHORTEST_DELAY)
                yield encoded
