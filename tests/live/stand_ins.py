"""An editor that paints a square, and an output that keeps what it is given."""

import threading
import time
from concurrent.futures import Future

import numpy as np
from live.rtmp import numbered
from media.clips import ORANGE, chart, make_video

from dmf_core.frame import Rect

LOW_DELAY = {"preset": "ultrafast", "tune": "zerolatency", "g": "10", "crf": "10"}


class Painter:
    choices = ()

    def __init__(self, seconds_a_frame=0.0):
        self.seconds_a_frame, self.times = seconds_a_frame, []

    def edit_live(self, frames, real_time=False):
        for frame in frames:
            self.times.append(frame.time)
            time.sleep(self.seconds_a_frame)
            frame.write(Rect(0, 0, 8, 8), np.full((8, 8, 3), ORANGE, np.uint8))
            yield frame, True


def numbered_clip(path, seconds, **others):
    """Any sound is silent for the first half, and then a tone."""
    pictures = [numbered(chart(192, 128), number) for number in range(round(seconds * 30))]
    return make_video(path, pictures, **{"options": LOW_DELAY, **others})


def in_background(session):
    future = Future()

    def run():
        try:
            future.set_result(session.run())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
