"""Peak memory of a job on a one-minute and on a ten-minute clip, each in a fresh process.

python benchmarks/memory.py [--width 320] [--height 180] [--effect NAME --picture PORTRAIT]

Without an effect a square is painted and no model is loaded, so growth has nothing to hide behind.
"""

import argparse
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps
from timing import run

RATE, SAMPLE_RATE = 30, 48000
ALLOWED_GROWTH = 0.10
SQUARE_JOB = """
import sys
from pathlib import Path
from formats import SquareEditor
from dmf_core.jobs import OutputOptions, edit_file
edit_file(SquareEditor(), Path(sys.argv[1]), Path(sys.argv[2]), OutputOptions())
"""


def make_clip(path: Path, picture: np.ndarray, seconds: int) -> None:
    """The picture swaying from side to side, with a silent sound track."""
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", RATE, {"preset": "ultrafast"})
        video.cctx.height, video.cctx.width = picture.shape[:2]
        sound = output.add_stream("aac", SAMPLE_RATE, layout="mono")
        for index in range(seconds * RATE):
            swayed = np.roll(picture, round(8 * np.sin(index / RATE)), axis=1)
            output.mux(video.encode(av.VideoFrame.from_ndarray(swayed, "rgb24")))
            block = av.AudioFrame.from_ndarray(np.zeros((1, SAMPLE_RATE // RATE), np.float32), "fltp", "mono")
            block.sample_rate, block.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            block.pts = index * block.samples
            output.mux(sound.encode(block))
        output.mux([*video.encode(None), *sound.encode(None)])


def peak_megabytes(clip: Path, effect: str | None) -> float:
    output = clip.with_stem(f"{clip.stem}-out")
    command: list[str | Path] = [sys.executable, "-c", SQUARE_JOB, clip, output]
    if effect:
        command = ["dmf", "apply", clip, "--effect", effect, "-o", output]
    return run(*command, environment={"PYTHONPATH": str(Path(__file__).parent)})[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=320)
    parser.add_argument("--height", type=int, default=180)
    parser.add_argument("--effect", help="run `dmf apply` with this effect")
    parser.add_argument("--picture", type=Path, help="what the clips show; an effect needs a face")
    arguments = parser.parse_args()
    image = Image.open(arguments.picture) if arguments.picture else Image.radial_gradient("L")
    picture = np.asarray(ImageOps.pad(image.convert("RGB"), (arguments.width, arguments.height)))
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        for minutes in (1, 10):
            clip = Path(folder, f"{minutes}-minutes.mp4")
            make_clip(clip, picture, 60 * minutes)
            peaks.append(peak_megabytes(clip, arguments.effect))
            print(f"{minutes:2} min: {peaks[-1]:.1f} MB")
    growth = peaks[1] / peaks[0] - 1
    print(f"growth: {growth:+.1%}")
    return 0 if growth <= ALLOWED_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
