"""Plays a video to `Editor.edit_live` at its own pace: the time for a frame, and what not waiting costs.

python benchmarks/real_time.py VIDEO EFFECT[+EFFECT...]... [--frames 90]

It takes that many frames from where the head turns most.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from key_frames import liveliest, pictures, psnr_cells
from timing import SETTLING_FRAMES, header, row

from dmf_core import Editor, Settings


def played(editor, frames, real_time):
    """Milliseconds from taking each frame to giving it back. One that is overdue is taken at once."""
    taken = []

    def arriving():
        for index, frame in enumerate(frames):
            if index:
                time.sleep(max(taken[-1] + frame.time - frames[index - 1].time - time.perf_counter(), 0))
            taken.append(time.perf_counter())
            yield frame

    delays = [time.perf_counter() - taken[-1] for _ in editor.edit_live(arriving(), real_time=real_time)]
    return 1000 * np.array(delays[SETTLING_FRAMES:])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("stacks", nargs="+")
    parser.add_argument("--frames", type=int, default=90)
    arguments = parser.parse_args()
    frames = liveliest(arguments.video, arguments.frames)
    sources = pictures(frames())
    header("Effects", "Waiting for the model", "In real time", "Against every frame", "Worst frame")
    for stack in arguments.stacks:
        plain, editor = (Editor(stack.split("+"), settings=Settings(every_frame=e)) for e in (True, False))
        list(editor.edit(frames()[:2]))  # what is done once for each effect
        delays = played(editor, frames(), False), played(editor, edited := frames(), True)
        reference = pictures(frame for frame, _ in plain.edit(frames()))
        row(
            editor.label,
            *("{:.0f} ms ({:.0f})".format(*np.percentile(each, [50, 95])) for each in delays),
            *psnr_cells(editor, sources, reference, pictures(edited)),
        )


if __name__ == "__main__":
    main()
