"""A quick pass over a video's packets, so that a cut file is found before any work is done."""

import math
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from dmf_core import DmfError
from dmf_plugins.media.demuxing import clock_origin, open_video, picture_stream, read_packets
from dmf_plugins.media.timeline import Span
from dmf_plugins.media.video.truncation import is_truncated


@dataclass
class Probe:
    frames: int = 0  # in the span; an estimate, since a packet may hold a field or nothing to show
    skipped_packets: int = 0  # before the I-frame that the span's first frame needs
    last_frame_time: float = 0.0


def probe(path: Path, span: Span) -> Probe:
    found = Probe()
    with open_video(path) as container:
        picture = picture_stream(container, path)
        origin = clock_origin(container, picture)
        count, reached, cut_short = 0, Fraction(), False
        for packet in read_packets(container, list(container.streams), path):
            stamp = packet.pts if packet.pts is not None else packet.dts
            time = None if stamp is None else stamp * packet.time_base - origin
            if time is not None:
                reached = max(reached, time + (packet.duration or 0) * packet.time_base)
            if packet.stream_index != picture.index:
                continue
            cut_short = packet.is_corrupt
            if time is None:
                found.frames += 1
            elif time >= span.end:
                if packet.dts is not None and packet.dts * packet.time_base - origin >= span.end:
                    return found
            elif not packet.is_discard:
                found.frames += time >= span.start
                found.last_frame_time = max(found.last_frame_time, float(time))
                if packet.is_keyframe and span.start and time <= span.start:
                    found.skipped_packets = count
            count += 1
        if cut_short or is_truncated(path, container, reached):
            raise cut_short_error(path, found.last_frame_time)
    return found


def cut_short_error(path: Path, last_frame_time: float) -> DmfError:
    # Frames are stored out of order, so those just before the cut may be missing too.
    usable = math.floor((last_frame_time - 0.5) * 10) / 10
    advice = f"; --end {usable:g} edits the part that is whole" if usable > 0 else ""
    return DmfError(f"{path} is truncated or damaged after {last_frame_time:.1f} s{advice}")
