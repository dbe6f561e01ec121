"""Clips whose sound changes, jumps or is trimmed, and a listener that ignores what would hide it."""

import struct
from fractions import Fraction

import av
import numpy as np
from media.clips import chart

RATE = 48000


def tone_clip(
    path, pitches=(440,), *, rate=RATE, layout="stereo", codec="aac", at=0, frames=None, extra=None
):
    """A second of each pitch, where 0 is silence. The clock starts at `at` seconds."""
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", 30, {"preset": "ultrafast", "g": "1"}, width=96, height=64)
        audio = output.add_stream(codec, rate, layout=layout)
        packets = list(extra(output) or ()) if extra else []
        for index in range(frames or 30 * len(pitches)):
            image = av.VideoFrame.from_ndarray(chart(), "rgb24")
            image.pts, image.time_base = index + round(at * 30), Fraction(1, 30)
            packets += video.encode(image)
        wave = np.concatenate([0.3 * np.sin(np.arange(rate) / rate * 2 * np.pi * hz) for hz in pitches])
        channels = np.tile(wave.astype(np.float32), (av.AudioLayout(layout).nb_channels, 1))
        sound = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        sound.sample_rate, sound.pts, sound.time_base = rate, round(at * rate), Fraction(1, rate)
        packets += [*video.encode(None), *audio.encode(sound), *audio.encode(None)]
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def joined(path, *parts):
    """MPEG-TS files end to end. Each part is the arguments of `tone_clip`."""
    path.write_bytes(b"".join([tone_clip(path, **part).read_bytes() for part in parts]))
    return path


def trim(path, start, end):
    """Shortens every track's edit list, as QuickTime does, and leaves the data."""
    data = bytearray(path.read_bytes())
    place = data.index(b"moov")
    (scale,) = struct.unpack_from(">I", data, data.index(b"mvhd", place) + 16)
    while (place := data.find(b"elst", place + 1)) > 0:
        (track_scale,) = struct.unpack_from(">I", data, data.index(b"mdhd", place) + 16)
        (lead_in,) = struct.unpack_from(">i", data, place + 16)
        edit = round((end - start) * scale), lead_in + round(start * track_scale)
        struct.pack_into(">Ii", data, place + 12, *edit)
    path.write_bytes(data)
    return path


def samples_of(frames):
    """One channel at 48 kHz, as a player that counts samples would play it."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    return np.concatenate([part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)])


def stored_samples(path):
    options = {"ignore_editlist": "1"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(path), container_options=options) as container:
        return samples_of(container.decode(audio=0))


def pitch_at(samples, time):
    """To 4 Hz, over a quarter of a second from `time`; 0 for silence."""
    window = samples[round(time * RATE) :][: RATE // 4]
    assert len(window) == RATE // 4
    return 4 * int(np.abs(np.fft.rfft(window)).argmax()) if np.abs(window).max() > 0.02 else 0
