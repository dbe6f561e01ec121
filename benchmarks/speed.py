"""Times `dmf apply` and the Python API beside a plain transcode of the same clip.

python benchmarks/speed.py [--clip VIDEO] [--seconds 60] [--height 720] [--api] EFFECT...

The clip is fitted to 16:9 and played back and forth at 30 frames a second for that long.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

RATE = 30
X264 = {"preset": "veryfast", "crf": "18"}
SAMPLE = Path(__file__).parents[1] / "examples" / "astronaut.mp4"


def encode(frames, size, path):
    with av.open(path, "w") as output:
        stream = output.add_stream("libx264", RATE, X264, width=size[0], height=size[1])
        stream.thread_type = "AUTO"
        for frame in frames:
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def make_clip(source, size, count, path):
    with av.open(source) as container:
        pictures = [frame.to_image() for frame in itertools.islice(container.decode(video=0), 480)]
    fitted = (ImageOps.pad(picture, size, Image.Resampling.BICUBIC) for picture in pictures)
    planes = [av.VideoFrame.from_image(picture).to_ndarray(format="yuv420p") for picture in fitted]
    played = itertools.islice(itertools.cycle(planes + planes[::-1]), count)
    encode((av.VideoFrame.from_ndarray(np.array(picture), "yuv420p") for picture in played), size, path)


def transcode(source, path):
    with av.open(source) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"

        def frames():
            for frame in container.decode(stream):
                frame.pict_type = av.video.frame.PictureType.NONE  # or x264 copies the input's choices
                yield frame

        encode(frames(), (stream.width, stream.height), path)


def run_command(*arguments):
    """Peak memory in MB."""
    process = subprocess.Popen([Path(sys.executable).with_name("dmf"), *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("dmf failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def timed(job, *arguments):
    started = time.perf_counter()
    return job(*arguments), time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("effects", nargs="+")
    parser.add_argument("--clip", type=Path, default=SAMPLE)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--height", type=int, default=720)
    parser.add_argument(
        "--api", action="store_true", help="also time Editor.apply_file with the model loaded"
    )
    arguments = parser.parse_args()
    count, size = arguments.seconds * RATE, (arguments.height * 8 // 9 * 2, arguments.height)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as maker:
        clip, output = Path(scratch, "clip.mp4"), Path(scratch, "out.mp4")
        # In a process of its own, since a child's peak memory starts from its parent's.
        maker.submit(make_clip, arguments.clip, size, count, clip).result()
        _, floor = timed(transcode, clip, output)

        def report(name, seconds, more=""):
            print(
                f"{name:44} {count / seconds:6.1f} fps {seconds / floor:5.1f}x the transcode {more}",
                flush=True,
            )

        report("transcode", floor)
        for effect in arguments.effects:
            peak, seconds = timed(run_command, "apply", clip, "--effect", effect, "-o", output, "--overwrite")
            report(f"dmf apply, {Path(effect).name}", seconds, f"{peak:5.0f} MB")
        for effect in arguments.effects if arguments.api else ():
            from dmf_core import Editor, OutputOptions

            editor = Editor(effect)
            editor.apply_file(clip, output, OutputOptions(overwrite=True, end=0.1, allow_no_face=True))
            report(
                f"Python, {Path(effect).name}",
                timed(editor.apply_file, clip, output, OutputOptions(overwrite=True))[1],
            )


if __name__ == "__main__":
    main()
