"""Makes the sample clip from the bundled portrait, and the README's pictures from dmf's real output."""

from pathlib import Path

import av
import numpy as np
from PIL import Image

from dmf_core import Editor
from dmf_core.frame import Rect
from dmf_plugins.authoring.faces import bundled_portrait, turned
from dmf_plugins.authoring.sheets import save_sheet
from dmf_plugins.media.reading import read_frames
from dmf_plugins.studio.edit.editing import SAMPLE

ROOT = Path(__file__).parents[1]
CLIP = ROOT / "examples" / "astronaut.mp4"
RATE, FRAMES = 25, 60
CROP = Rect(64, 16, 448, 496)
HEADROOM = 96  # more rows above the head in the studio's sample and the pictures, so that no flame is cut off
FIRE_SECONDS, COLUMNS = 0.9, 6
GLASSES = "black-full-frame-glasses"
# A prompt, then the effects.
GALLERY = [
    *(("", path.name) for path in sorted((ROOT / "effects").iterdir())),
    ("red bow and red make-up", "green-bow", "sweet-makeup", "half-frame-glasses"),
    ("blue fire", "burning-fire", GLASSES),
]


def portrait(angles, headroom):
    picture = turned(bundled_portrait(), angles).pixels[CROP.slices]
    return np.pad(picture, ((headroom, 0), (0, 0), (0, 0)), "edge")


def write_clip(path, headroom=0):
    with av.open(path, "w") as output:
        size = {"width": CROP.width, "height": CROP.height + headroom}
        stream = output.add_stream("libx264", RATE, {"crf": "20"}, **size)
        for turn in np.linspace(0, 2 * np.pi, FRAMES, endpoint=False):
            angles = np.array([0.3 * np.sin(turn), 0.06 * np.sin(2 * turn), 0.1 * np.cos(turn)])
            output.mux(stream.encode(av.VideoFrame.from_ndarray(portrait(angles, headroom), "rgb24")))
        output.mux(stream.encode(None))


def write_pictures():
    frames = [(f.time, f.read(Rect(0, 0, f.width, f.height))) for f in read_frames(SAMPLE)]
    still = portrait(np.array([0.08, 0, 0]), HEADROOM)
    tiles = [still, *(next(editor_for(*look).apply_frames([(FIRE_SECONDS, still)])) for look in GALLERY)]
    save_sheet(tiles, COLUMNS, ROOT / "docs" / "gallery.jpg")
    first, *rest = map(Image.fromarray, editor_for("", "burning-fire", GLASSES).apply_frames(frames))
    first.save(
        ROOT / "docs" / "fire.webp", save_all=True, append_images=rest, duration=1000 // RATE, quality=70
    )


def editor_for(prompt, *names):
    return Editor([ROOT / "effects" / name for name in names], prompt)


if __name__ == "__main__":
    write_clip(CLIP)
    write_clip(SAMPLE, HEADROOM)
    write_pictures()
