"""Opening a video file, and nothing but that file, and reading its packets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard, Disposition, Stream

from dmf_core import DmfError
from dmf_plugins.media.checks import MAX_VIDEO_PIXELS, check_input, explained
from dmf_plugins.media.joins import Joins
from dmf_plugins.media.timeline import Span

# Playlists, concat scripts and numbered images are left out: they name other files and addresses.
_DEMUXERS = (
    "mov,matroska,avi,mpeg,mpegts,flv,asf,ogg,gif,dv,mxf,nut,ivf,yuv4mpegpipe,h264,hevc,mpegvideo,m4v,"
    "mp3,wav,flac,aac,aiff,caf,amr"  # so that a sound file is refused as one
)
DECODER_OPTIONS = {"max_pixels": str(MAX_VIDEO_PIXELS + 2**20)}  # decoders count their padding too
_PHOTO_BRANDS = ("heic", "heix", "mif1", "avif")  # FFmpeg would take one tile of such a photo for a video
_CODEC_DELAY = Fraction(1, 10)
_LOOK_PAST_END = 5  # seconds; tracks are stored only roughly in step


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    check_input(path)
    unreadable = DmfError(f"{path} is not a supported video or photo, or is damaged or cut short")
    try:
        # An absolute path can't be mistaken for a protocol, whatever colons it holds.
        container = av.open(
            str(path.absolute()),
            "r",
            options=DECODER_OPTIONS,
            container_options={"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"},
        )
    except av.FFmpegError as error:
        raise unreadable from error
    with container:
        if container.metadata.get("major_brand") in _PHOTO_BRANDS:
            raise unreadable
        yield container


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    streams = [s for s in container.streams.video if not is_still(s)]
    if not streams:
        raise DmfError(f"{path} has {'only sound and ' if container.streams.audio else ''}no picture")
    best = container.streams.best("video")
    stream = next((stream for stream in streams if stream is best), streams[0])
    if stream.cctx is None:
        raise DmfError(f"{path} uses a video codec that cannot be decoded")
    return stream


def is_still(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def decodable_sound(container: InputContainer) -> list[av.AudioStream]:
    return [s for s in container.streams.audio if s.cctx is not None and s.cctx.rate and s.cctx.channels]


def has_alpha_mode(stream: av.VideoStream) -> bool:
    """Whether its frames may have their alpha beside them, as WebM's do."""
    return any(key.lower() == "alpha_mode" and value == "1" for key, value in stream.metadata.items())


def clock_origin(container: InputContainer, picture: av.VideoStream) -> Fraction:
    """The timestamp, in seconds, at which the input starts. A mere codec delay does not move it."""
    start = Fraction(container.start_time or 0, av.time_base)
    first_picture = (picture.start_time or 0) * (picture.time_base or Fraction())
    return start if abs(start) > _CODEC_DELAY else min(first_picture, Fraction())


def frame_stamps(container: InputContainer) -> Callable[[av.VideoFrame], int | None]:
    """Gives the timestamp of each decoded frame in turn, if it has one."""
    lag: int | None = None

    def from_decoding_time(image: av.VideoFrame) -> int | None:
        nonlocal lag
        if image.dts is None:
            return None
        lag = image.dts - (image.pts or 0) if lag is None else lag
        return image.dts - lag

    # These two store no showing times, and FFmpeg's guesses go wrong when frames are reordered.
    if container.format.name in ("avi", "asf"):
        return from_decoding_time
    return lambda image: image.best_effort_timestamp


def read_packets(container: InputContainer, streams: Sequence[Stream], path: Path) -> Iterator[av.Packet]:
    """The streams' packets, with the jumps of a broadcast clock closed."""
    picture = picture_stream(container, path)
    may_jump = Flags.ts_discont in Flags(container.format.flags)
    wanted = {stream.index for stream in streams}
    needed = wanted | {picture.index} if may_jump else wanted
    for stream in container.streams:
        if stream.index not in needed:
            stream.discard = Discard.all
    with explained(f"{path} is damaged"):
        packets: Iterator[av.Packet] = (packet for packet in container.demux(*needed) if packet.size)
        if may_jump:
            packets = Joins(picture.index).closed(packets)
        yield from (packet for packet in packets if packet.stream_index in wanted)


@dataclass(eq=False)
class Excerpt:
    """A span of a file, whose clock starts at `origin`."""

    path: Path
    span: Span
    origin: Fraction

    def packets(self, container: InputContainer, streams: Sequence[Stream]) -> Iterator[av.Packet]:
        """From the file's start, as far as the span needs them."""
        last = self.span.end + self.origin + _LOOK_PAST_END
        for packet in read_packets(container, streams, self.path) if streams else ():
            if (packet.pts or 0) * float(packet.time_base) > last:
                return
            yield packet
