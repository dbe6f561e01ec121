"""Clocks, and Markdown tables of what they show."""

import itertools
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

LIVE_FRAMES, SETTLING_FRAMES = 75, 5


def run(*command, environment=None):
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | (environment or {}))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def apart(job, *arguments):
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def timed(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def beside(reference, jobs):
    """Each job's result, and the mean of the reference's just before and after it. Machines drift."""
    before = reference()
    for job in jobs:
        result, after = job(), reference()
        yield result, (before + after) / 2
        before = after


def first_frames(clip, count):
    from dmf_plugins.media.timeline import Span
    from dmf_plugins.media.video.reader import VideoSource

    return list(itertools.islice(VideoSource(clip, Span()).frames(), count))


def through_python(effects, clip, output):
    """Each effect's time over a transcode's, with an editor that has been used before."""
    from clips import transcode

    from dmf_core import Editor, OutputOptions

    def seconds(editor):
        list(editor.edit(first_frames(clip, 2)))
        return timed(editor.apply_file, clip, output, OutputOptions(overwrite=True))

    jobs = (partial(seconds, Editor(effect)) for effect in effects)
    return [took / floor for took, floor in beside(partial(timed, transcode, clip, output), jobs)]


def live_milliseconds(stacks, clip):
    """For each stack of effects, the median and the 95th percentile of the time that a live frame takes."""
    import numpy as np

    from dmf_core import Editor

    def percentiles(editor):
        ends = [time.perf_counter() for _ in editor.edit_live(first_frames(clip, LIVE_FRAMES))]
        return np.percentile(1000 * np.diff(ends[SETTLING_FRAMES:]), [50, 95]).tolist()

    return [percentiles(Editor(stack)) for stack in stacks]


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
