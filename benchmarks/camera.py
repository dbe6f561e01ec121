"""Checks the blur, grain and shutter that the finisher `camera` measures, and its cost; prints Markdown.

python benchmarks/camera.py DATA_FOLDER [known] [clips] [cost]
"""

import argparse
import math
import tempfile
import time
from collections import defaultdict, deque
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from clips import SAMPLE, make_clip
from quality import as_many_of_each_tone, tone_of

from dmf_core import Editor
from dmf_core.face import Face
from dmf_core.frame import ArrayFrame
from dmf_plugins.camera.finisher import Camera
from dmf_plugins.camera.glow import glow_of
from dmf_plugins.camera.optics import Optics
from dmf_plugins.camera.sensor import Sensor
from dmf_plugins.media.reading import read_frames

EFFECTS = Path(__file__).parents[1] / "effects"
BLURS, GRAINS, SHUTTERS = (1, 2, 4), ((3, 0), (8, 0), (5, 1)), (1 / 1000, 1 / 100, 1 / 40)
FPS, SPEED = 30, 450  # pixels a second


def followed(follower, pictures, faces):
    for index, (picture, face) in enumerate(zip(pictures, faces, strict=False)):
        follower.observe(ArrayFrame(picture, index / FPS), face)
    return follower


def with_noise(pixels, level, size, rng):
    """The same in red, green and blue."""
    noise = rng.standard_normal(pixels.shape[:2], np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), size) if size else noise
    return (pixels + level / noise.std() * noise[..., None]).round().clip(0, 255).astype(np.uint8)


def added_blur(portrait, sigma, rng):
    soft = with_noise(cv2.GaussianBlur(portrait.pixels, (0, 0), sigma), 3, 0, rng)
    after, before = (followed(Optics(), [each], [portrait.face]).variance for each in (soft, portrait.pixels))
    return math.sqrt(max(after - before, 0))


def added_grain(portrait, level, size, rng):
    pictures = [with_noise(portrait.pixels, level, size, rng) for _ in range(2)]
    return math.sqrt(followed(Sensor(), pictures, [portrait.face] * 2).grain(1)[:, 0].sum())


def shutter_in_ms(portrait, shutter, rng):
    """The photo shakes to and fro for two seconds, along a random line."""
    angle = rng.uniform(0, np.pi)
    velocity, size = SPEED * np.array([np.cos(angle), np.sin(angle)]), portrait.pixels.shape[1::-1]

    def moved(pixels, seconds):
        return cv2.warpAffine(pixels, np.column_stack([np.eye(2), velocity * seconds]), size)

    streaked = np.mean([moved(portrait.pixels, t) for t in np.linspace(-0.47, 0.47, 16) * shutter], 0)
    times = [(abs((index + 2) % 10 - 5) - 2) / FPS for index in range(10)]
    pictures = [with_noise(moved(streaked, seconds), 2, 0, rng) for seconds in times]
    faces = [Face(portrait.face.mesh + np.append(velocity * seconds, 0)) for seconds in times]
    return 1000 * followed(Optics(), pictures * 6, faces * 6).shutter


def known(data):
    by_tone, rng = defaultdict(list), np.random.default_rng(0)
    for portrait in as_many_of_each_tone(data / "faces", 36):
        by_tone[tone_of(portrait)].append(portrait)
    trials = [(f"Blur of sigma {sigma}", added_blur, sigma) for sigma in BLURS]
    trials += [(f"Grain of {level} levels, size {size}", added_grain, level, size) for level, size in GRAINS]
    trials += [(f"Shutter of {1000 * shutter:.0f} ms", shutter_in_ms, shutter) for shutter in SHUTTERS]
    print("| Added |", " | ".join(f"{tone} ({len(each)})" for tone, each in by_tone.items()), "|")
    print("|---" * (len(by_tone) + 1) + "|")
    for name, measure, *truth in trials:
        found = ([measure(portrait, *truth, rng) for portrait in each] for each in by_tone.values())
        cells = ("{:.1f} ({:.1f} to {:.1f})".format(*np.percentile(each, [50, 10, 90])) for each in found)
        print(f"| {name} |", " | ".join(cells), "|")


def watched(editor, frames, watch):
    """Edits the frames, and calls `watch` after each of the finisher's methods with its processor time."""
    originals = {name: getattr(Camera, name) for name in ("shade", "finish")}

    def timed(name):
        def method(camera, sighting, *rest):
            started = time.thread_time()
            result = originals[name](camera, sighting, *rest)
            watch(name, camera, sighting, time.thread_time() - started)
            return result

        return method

    for name in originals:
        setattr(Camera, name, timed(name))
    deque(editor.edit(frames), 0)
    for name, original in originals.items():
        setattr(Camera, name, original)


def clips(data):
    """Each estimate's median, and its largest step between frames after the first second."""
    editor, histories = Editor(EFFECTS / "green-bow"), defaultdict(list)

    def note(name, camera, sighting, _):
        if name == "finish":
            now, optics, light = sighting.frame.time, camera.optics, camera.lighting.at(sighting.frame.time)
            grain, side = camera.sensor.grain(now)[:, 0].sum(), light.key[0]
            row = optics.variance**0.5, grain**0.5, 1000 * optics.shutter, light.exposure, side
            histories[camera].append((now, *row))

    print("| Clip | Blur | Grain | Shutter, ms | Exposure | Key, left to right |\n" + "|---" * 6 + "|")
    for path in sorted((data / "videos").iterdir()):
        histories.clear()
        watched(editor, islice(read_frames(path), 150), note)
        history = np.array(max(histories.values(), key=len))
        steps = np.abs(np.diff(history[history[:, 0] > history[0, 0] + 1], axis=0)).max(0)
        cells = (
            f"{value:.2f} ({step:.2f})" for value, step in zip(np.median(history, 0), steps, strict=True)
        )
        print(f"| {path.name} |", " | ".join(islice(cells, 1, None)), "|")


def cost(data):
    """In one thread's milliseconds for each frame, without the first and the two runs that find glow."""
    print(
        "| Clip at 720p | Effect | Light | Blur and grain | The whole editing thread |\n" + "|---" * 5 + "|"
    )
    spent = defaultdict(list)
    for source in (SAMPLE, data / "videos" / "pexels_expressions.mp4"):
        with tempfile.TemporaryDirectory() as folder:
            make_clip(source, (1280, 720), 150, clip := Path(folder, "clip.mp4"))
            for effect in ("white-straw-hat", "black-full-frame-glasses", "creamy-facial-mask"):
                spent.clear()
                glow_of((editor := Editor(EFFECTS / effect)).effects[0])
                frames, started = list(read_frames(clip)), time.thread_time()
                watched(editor, frames, lambda name, _, __, seconds: spent[name].append(seconds))
                cells = (f"{1000 * np.mean(spent[name][1:]):.2f}" for name in ("shade", "finish"))
                whole = 1000 * (time.thread_time() - started) / len(frames)
                print(f"| {source.name} | {effect} |", " | ".join(cells), f"| {whole:.0f} |")


if __name__ == "__main__":
    parts = {"known": known, "clips": clips, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for part in arguments.parts:
        parts[part](arguments.data)
        print()
