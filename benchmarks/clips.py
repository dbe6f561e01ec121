"""Clips to time on, and the plain transcode that is the floor for any editor.

python benchmarks/clips.py INPUT OUTPUT
"""

import itertools
import sys
from pathlib import Path

import av
import cv2

RATE = 30
X264 = {"preset": "veryfast", "crf": "18"}
SAMPLE = Path(__file__).parents[1] / "examples" / "astronaut.mp4"
LONGEST_SOURCE = 360  # frames


def encode(frames, size, path):
    with av.open(path, "w") as output:
        stream = output.add_stream("libx264", RATE, X264, width=size[0], height=size[1])
        stream.cctx.thread_type = "AUTO"
        for frame in frames:
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def decode(source):
    with av.open(source) as container:
        stream = container.streams.video[0]
        stream.cctx.thread_type = "AUTO"
        for frame in container.decode(stream):
            frame.pict_type = av.video.frame.PictureType.NONE  # or x264 copies the input's choices
            yield frame


def size_of(source):
    with av.open(source) as container:
        decoder = container.streams.video[0].cctx
        return decoder.width, decoder.height


def transcode(source, path):
    encode(decode(source), size_of(source), path)


def save_first_frame(clip, path):
    next(decode(clip)).to_image().save(path)


def make_clip(source, size, count, path):
    """The source fitted to `size` and played back and forth."""
    frames = itertools.islice(decode(source), min(count, LONGEST_SOURCE))
    pictures = [
        cv2.cvtColor(_fitted(frame.to_ndarray(format="rgb24"), *size), cv2.COLOR_RGB2YUV_I420)
        for frame in frames
    ]
    planes = itertools.islice(itertools.cycle(pictures + pictures[::-1]), count)
    encode((av.VideoFrame.from_ndarray(values, "yuv420p") for values in planes), size, path)


def _fitted(picture, width, height):
    scale = min(width / picture.shape[1], height / picture.shape[0])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=method)[:height, :width]
    rows, columns = height - small.shape[0], width - small.shape[1]
    margins = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    return cv2.copyMakeBorder(small, *margins, cv2.BORDER_CONSTANT)


if __name__ == "__main__":
    transcode(*sys.argv[1:])
