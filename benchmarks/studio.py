"""Times the studio in Chromium beside the same work through the Python API.

python benchmarks/studio.py [--clip VIDEO] [--seconds 10] [--height 720] [EFFECT...]

The page switches between the effects for its previews, and uses the first for the rest.
The browser runs on the same cores as the server.
"""

import argparse
import itertools
import shutil
import statistics
import tempfile
from pathlib import Path

import av
from clips import RATE, SAMPLE, make_clip
from playwright.sync_api import sync_playwright
from timing import header, row, timed

from dmf_core import Editor
from dmf_plugins.studio.options import StudioOptions
from dmf_plugins.studio.server import open_studio

PREVIEWS = 6
LIVE_SIDE = 960  # what the page reduces a camera's frames to
LIVE_FRAMES = "+document.querySelector('#camera canvas').dataset.frames"


def make_camera(clip, path):
    """Writes a second of the clip for Chromium's fake camera, and gives it at the size that is sent."""
    with av.open(clip) as source, av.open(path, "w") as camera:
        frames = list(itertools.islice(source.decode(video=0), RATE))
        stream = camera.add_stream("rawvideo", RATE, width=frames[0].width, height=frames[0].height)
        scale = min(1, LIVE_SIDE / stream.cctx.width)
        size = {"width": round(stream.cctx.width * scale), "height": round(stream.cctx.height * scale)}
        pictures = [frame.to_ndarray(format="rgb24", **size) for frame in frames]
        for frame in frames + frames[::-1]:
            camera.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(), "yuv420p")))
    return pictures + pictures[::-1]


def time_to_preview(page, change):
    old = page.evaluate("document.querySelector('#viewer img.before')?.getAttribute('src')")
    return timed(lambda: (change(), page.wait_for_selector(f"#viewer img.before:not([src='{old}'])")))


def previews(page, clip, seconds):
    cards, moment = page.locator(".card > button:first-child"), page.locator("#moment input[type=number]")
    upload = time_to_preview(page, lambda: page.set_input_files("#footage input", clip))
    turns = range(PREVIEWS - 1, -1, -1)
    effects = [time_to_preview(page, cards.nth(turn % cards.count()).click) for turn in turns]
    times = [f"{seconds * (turn + 1) / (PREVIEWS + 1):.1f}" for turn in turns]
    moments = [
        time_to_preview(page, lambda second=second: (moment.fill(second), moment.blur())) for second in times
    ]
    row("A preview after an upload", f"{upload:.2f} s")
    for change, taken in (("another effect", effects), ("another second", moments)):
        row(f"A preview after {change}", f"{statistics.median(taken):.2f} s (slowest {max(taken):.2f})")


def render(page, editor, clip):
    api = timed(lambda: editor.apply_file(clip, clip.with_name("api.mp4")))
    button = page.get_by_role("button", name="Render")
    studio = timed(lambda: (button.click(), page.wait_for_selector("#download a")))
    comparison = timed(lambda: page.wait_for_selector("#viewer video.before"))
    page.get_by_role("button", name="Pause").click()
    row("A render", f"page {studio:.1f} s, API {api:.1f} s, ratio {studio / api:.2f}")
    row("The original is there to compare", f"{comparison:.1f} s later")


def live(page, editor, pictures, seconds):
    frames = [(index / RATE, picture) for index, picture in enumerate(pictures * 2)]
    api = len(frames) / timed(lambda: sum(1 for _ in editor.apply_frames(frames)))
    page.get_by_role("tab", name="Camera").click()
    page.get_by_role("button", name="Start the camera").click()
    page.wait_for_selector("#camera canvas[data-frames]")
    first, taken = page.evaluate(LIVE_FRAMES), timed(lambda: page.wait_for_timeout(1000 * seconds))
    studio = (page.evaluate(LIVE_FRAMES) - first) / taken
    height, width = pictures[0].shape[:2]
    row(
        f"The camera at {width}x{height}",
        f"page {studio:.1f} fps from a {RATE} fps camera, API {api:.1f} fps",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("effects", nargs="*", default=["burning-fire", "black-full-frame-glasses"])
    parser.add_argument("--clip", type=Path, default=SAMPLE)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--height", type=int, default=720)
    given = parser.parse_args()
    options = StudioOptions(0, tuple(given.effects), max_seconds=given.seconds + 1)
    with (
        tempfile.TemporaryDirectory() as folder,
        open_studio(options) as running,
        sync_playwright() as driver,
    ):
        clip, camera = Path(folder, "clip.mp4"), Path(folder, "camera.y4m")
        make_clip(given.clip, (given.height * 16 // 9, given.height), round(given.seconds * RATE), clip)
        pictures, editor = make_camera(clip, camera), Editor(given.effects[0])
        editor.apply_image(pictures[0], allow_no_face=True)
        flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", "--disable-gpu"]
        flags.append(f"--use-file-for-fake-video-capture={camera}")
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.set_default_timeout(600_000)
        page.goto(running.url)
        page.wait_for_selector(".card.on")
        header(f"The studio, with {Path(given.effects[0]).name}", "Measured")
        previews(page, clip, given.seconds)
        render(page, editor, clip)
        live(page, editor, pictures, given.seconds)


if __name__ == "__main__":
    main()
