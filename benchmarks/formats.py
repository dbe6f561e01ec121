"""Edit every file in a folder, and check that frame count, times, shape and sound timing are kept.

python benchmarks/formats.py FOLDER [--suffix .mkv] [--keep OUTPUT_FOLDER]

Both files are measured with PyAV and Pillow directly, not with the readers under test.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from dmf_core import DmfError, OutputOptions
from dmf_core.frame import Frame, Rect
from dmf_core.jobs import edit_file, plan_outputs
from dmf_plugins.media.photo.formats import PHOTO_SUFFIXES

TIME_TOLERANCE = 0.005
END_TOLERANCE = 0.05  # re-encoding to AAC may add up to a block of 23 ms at each end
RATE = 16000


class SquareEditor:
    """Paints an orange square in the middle, so that no model is needed."""

    fingerprint = "square"

    def edit(self, frames: Iterable[Frame], *, draw_from: float = -math.inf) -> Iterator[tuple[Frame, bool]]:
        for frame in frames:
            side = min(frame.width, frame.height) // 6
            left, top = (frame.width - side) // 2, (frame.height - side) // 2
            square = np.full((side, side, 3), (255, 120, 0), np.uint8)
            frame.write(Rect(left, top, left + side, top + side), square)
            yield frame, True


@dataclass
class Facts:
    times: list[float]
    shape: tuple[int, int]
    sound: list[np.ndarray]  # each track's samples, on the picture's clock


def measure(path: Path) -> Facts:
    if path.suffix.lower() in PHOTO_SUFFIXES:
        with Image.open(path) as image:
            return Facts([0.0], ImageOps.exif_transpose(image).size, [])
    with av.open(str(path)) as container:
        picture = container.streams.video[0]
        times = []
        for frame in container.decode(picture):
            times.append(frame.time)
        shape = (round(frame.width * (picture.sample_aspect_ratio or 1)), frame.height)
        tracks = range(len(container.streams.audio))
    return Facts(times, shape[::-1] if frame.rotation % 180 else shape, [samples(path, n) for n in tracks])


def samples(path: Path, track: int) -> np.ndarray:
    """From time zero. A late start is silence, whether the file stores that or only a later timestamp."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=track))
    resampler = av.AudioResampler("flt", "mono", RATE)
    parts = [part.to_ndarray()[0] for frame in (*frames, None) for part in resampler.resample(frame)]
    start = round((frames[0].time or 0.0) * RATE)
    return np.concatenate([np.zeros(max(start, 0)), *parts])[max(-start, 0) :]


def delay(before: np.ndarray, after: np.ndarray) -> float:
    """The shift, in seconds, at which two sounds match best."""
    size = len(before) + len(after)
    best = int(np.fft.irfft(np.fft.rfft(after, size) * np.fft.rfft(before, size).conj(), size).argmax())
    return min(best, size - best) / RATE


def largest_difference(first: list[float], second: list[float]) -> float:
    if len(first) != len(second):
        return math.inf
    return max((abs(a - b) for a, b in zip(first, second, strict=True)), default=0.0)


def check(source: Path, output: Path) -> bool:
    try:
        report = edit_file(SquareEditor(), source, output, OutputOptions(overwrite=True))
    except DmfError as error:
        print(f"refused {source.name}: {error}")
        return "only sound" in str(error)
    before, after = measure(source), measure(output)
    time_error = largest_difference(before.times, after.times)
    end_error = largest_difference(
        *([len(track) / RATE for track in facts.sound] for facts in (before, after))
    )
    sync_error = max(map(delay, before.sound, after.sound), default=0.0)
    in_time = max(time_error, sync_error) <= TIME_TOLERANCE and end_error <= END_TOLERANCE
    kept = in_time and before.shape == after.shape
    print(
        f"{'ok     ' if kept else 'FAILED '} {source.name}: {len(after.times)}/{len(before.times)} frames, "
        f"times off by {time_error * 1000:.1f} ms, {after.shape[0]}x{after.shape[1]}, "
        f"sound {report.sound}, off by {sync_error * 1000:.1f} ms, its end by {end_error * 1000:.1f} ms",
        *report.notes,
        sep="; ",
    )
    return kept


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suffix", help="write every video in this format")
    parser.add_argument("--keep", type=Path, help="leave the results in this folder")
    arguments = parser.parse_args()
    sources = sorted(path for path in arguments.folder.iterdir() if path.is_file())
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for source, output in plan_outputs(sources, folder, "square"):
            is_photo = output.suffix.lower() in PHOTO_SUFFIXES
            suffix = output.suffix if is_photo else arguments.suffix or output.suffix
            results.append(check(source, output.with_suffix(suffix)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
