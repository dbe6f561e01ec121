"""Small files for the media and job tests, and plain readers that share no code with the product."""

import math
import struct
from fractions import Fraction

import av
import numpy as np

from dmf_core import OutputOptions
from dmf_core.frame import Rect
from dmf_core.jobs import edit_file

PATCHES = np.array(
    [[(200, 40, 40), (40, 170, 60), (50, 60, 200)], [(224, 172, 140), (30, 30, 30), (235, 235, 235)]],
    np.uint8,
)
ORANGE = (255, 120, 0)
MATRICES = {"ITU709": 1, "ITU601": 6}


def chart(width=96, height=64):
    return PATCHES[np.arange(height)[:, None] * 2 // height, np.arange(width) * 3 // width]


def patches_of(picture):
    height, width = picture.shape[:2]
    return picture[[[height // 4], [height * 3 // 4]], [width // 6, width // 2, width * 5 // 6], :3]


def gap(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).max()


def moving(count, width=96, height=64):
    """A textured picture that slides, so that frames differ and predict one another."""
    rows, columns = np.mgrid[:height, :width]
    for index in range(count):
        waves = [np.sin((columns + index) / scale) * np.cos(rows / scale) for scale in (5, 9, 13)]
        yield (128 + 90 * np.dstack(waves)).astype(np.uint8)


def make_video(
    path,
    pictures=None,
    *,
    count=6,
    rate=30,
    times_ms=None,
    codec="libx264",
    pix_fmt="yuv420p",
    matrix="ITU709",
    full_range=False,
    tagged=True,
    sound=(),
    layout="mono",
    options=None,
    container_options=None,
    prepare=None,
    muxer=None,
):
    """`sound` names an encoder for each track; `prepare(output, stream)` may return more packets."""
    pictures = [chart()] * len(times_ms or range(count)) if pictures is None else list(pictures)
    clock = Fraction(1, 1000) if times_ms else 1 / Fraction(rate)
    with av.open(str(path), "w", muxer, container_options=container_options) as output:
        stream = output.add_stream(codec, rate, time_base=clock, pix_fmt=pix_fmt)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.options = options or ({"crf": "4", "preset": "veryfast"} if codec == "libx264" else {})
        colour = {}
        if pix_fmt.startswith("yuv"):
            colour = {"dst_colorspace": matrix, "dst_color_range": "JPEG" if full_range else "MPEG"}
            if tagged:
                stream.cctx.colorspace, stream.cctx.color_range = MATRICES[matrix], 2 if full_range else 1
        tracks = [output.add_stream(name, 48000, layout=layout) for name in sound]
        packets = list(prepare(output, stream) or ()) if prepare else []
        for index, picture in enumerate(pictures):
            given = "rgba" if picture.shape[2] == 4 else "rgb48le" if picture.itemsize == 2 else "rgb24"
            frame = av.VideoFrame.from_ndarray(picture, given).reformat(format=pix_fmt, **colour)
            frame.pts, frame.time_base = times_ms[index] if times_ms else index, clock
            packets += stream.encode(frame)
        packets += stream.encode(None)
        for track in tracks:
            packets += [*track.encode(beep(len(pictures) / rate)), *track.encode(None)]
        for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
            output.mux(packet)
    return path


def atom(name, content):
    return struct.pack(">I", 8 + len(content)) + name + content


def add_atom(path, new):
    """Adds to the sample description of an MP4 or MOV whose index follows its frames."""
    data = bytearray(path.read_bytes())
    starts = [data.rindex(name) - 4 for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd")]
    for at in (*starts, starts[-1] + 16):
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + len(new))
    at = starts[-1] + 16 + 86  # past the description's fixed part
    path.write_bytes(data[:at] + new + data[at:])
    return path


def beep(seconds):
    """Silence, then a tone from the middle on."""
    time = np.arange(round(seconds * 48000)) / 48000
    samples = 0.5 * np.sin(time * 2 * np.pi * 880) * (time >= seconds / 2)
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 48000, 0, Fraction(1, 48000)
    return frame


def decode(path):
    """The times and the RGB pictures."""
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    flags = av.video.reformatter.Interpolation
    exact = flags.BILINEAR | flags.ACCURATE_RND | flags.FULL_CHR_H_INT
    return [f.time for f in frames], [f.to_ndarray(format="rgb24", interpolation=exact) for f in frames]


def stored_frames(path):
    """As they are stored, with the alpha that FFmpeg's own VP8 and VP9 decoders leave out."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        other = {"vp8": "libvpx", "vp9": "libvpx-vp9"}.get(stream.cctx.name)
        decoder = av.CodecContext.create(other, "r") if other else stream.cctx
        return [frame for packet in container.demux(stream) for frame in decoder.decode(packet)]


def samples(frame):
    """Each plane's, with the components of a packed format side by side."""
    kind = np.dtype(np.uint16 if frame.format.components[0].bits > 8 else np.uint8)
    each = frame.format.padded_bits_per_pixel // 8 // kind.itemsize if len(frame.planes) == 1 else 1
    return [np.frombuffer(p, kind).reshape(p.height, -1)[:, : p.width * each].copy() for p in frame.planes]


def picture_facts(path):
    """The codec, its profile, the pixel format and the timecode."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        tags = {key.lower(): value for key, value in {**container.metadata, **stream.metadata}.items()}
        codec, profile = stream.cctx.codec.canonical_name, stream.cctx.profile
    return codec, profile, stored_frames(path)[0].format.name, tags.get("timecode")


def listen(path, track=0):
    """The codec, when the tone begins, and when the sound ends."""
    with av.open(str(path)) as container:
        codec = container.streams.audio[track].codec_context.codec.canonical_name
        frames = list(container.decode(audio=track))
    levels = [np.abs(frame.to_ndarray()[0].astype(float)) for frame in frames]
    loud = max(level.max() for level in levels) / 2
    frame, level = next((f, level) for f, level in zip(frames, levels, strict=True) if level.max() > loud)
    onset = frame.time + np.argmax(level > loud) / frame.sample_rate
    return codec, onset, frames[-1].time + frames[-1].samples / frames[-1].sample_rate


class SquareEditor:
    """Paints a square along the top edge. Its place depends on every frame before, as a tracker's does."""

    def __init__(self, fingerprint="square", finds_face=True, fail_at=None, look_ahead=0):
        self.fingerprint, self.finds_face = fingerprint, finds_face
        self.fail_at, self.look_ahead = fail_at, look_ahead
        self.calls = self.drawn = 0

    def edit(self, frames, *, draw_from=-math.inf):
        self.calls += 1
        held = []
        for index, frame in enumerate(frames):
            if index == self.fail_at:
                raise KeyboardInterrupt
            draws = self.finds_face and frame.time >= draw_from
            if draws:
                left = index * 2 % (frame.width - 8)
                frame.write(Rect(left, 0, left + 8, 8), np.full((8, 8, 3), ORANGE, np.uint8))
                self.drawn += 1
            held.append((frame, draws))
            if len(held) > self.look_ahead:
                yield held.pop(0)
        yield from held


def run(source, name, editor=None, **options):
    return edit_file(editor or SquareEditor(), source, source.parent / name, OutputOptions(**options))
