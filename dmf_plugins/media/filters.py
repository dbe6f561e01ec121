"""Chains of FFmpeg filters."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar, cast

import av
from av.filter import Graph
from av.filter.context import FilterContext

Media = TypeVar("Media", av.VideoFrame, av.AudioFrame)


def describe(frame: av.VideoFrame | av.AudioFrame) -> str:
    """The source filter for frames like this one. A graph can't take a frame that differs in it."""
    if isinstance(frame, av.AudioFrame):
        return (
            f"abuffer=sample_rate={frame.sample_rate}:sample_fmt={frame.format.name}"
            f":channel_layout={frame.layout.name}:time_base={frame.time_base}"
        )
    return (
        f"buffer=video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:pixel_aspect=1"
        f":colorspace={frame.colorspace}:range={frame.color_range}:time_base={frame.time_base}"
    )


def add_filter(graph: Graph, step: str) -> FilterContext:
    name, _, arguments = step.partition("=")
    return graph.add(name, arguments or None)


class FilterChain(Generic[Media]):
    """Filters, written as `name=arguments`, for frames like `first`."""

    def __init__(self, first: Media, steps: Sequence[str]) -> None:
        self.source = describe(first)
        sink = "abuffersink" if isinstance(first, av.AudioFrame) else "buffersink"
        self._graph = Graph()
        self._graph.link_nodes(*(add_filter(self._graph, step) for step in (self.source, *steps, sink)))
        self._graph.configure()
        self._ended = False

    def run(self, frame: Media | None) -> Iterator[Media]:
        """The frames that are ready once this one is in; None ends the stream."""
        if self._ended:
            return
        self._graph.push(frame)
        while True:
            try:
                yield cast(Media, self._graph.pull())
            except av.BlockingIOError:
                return
            except av.EOFError:
                self._ended = True
                return
