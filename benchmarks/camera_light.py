"""Checks the light that the finisher `camera` estimates, on faces under light probes, and prints Markdown.

python benchmarks/camera_light.py DATA_FOLDER

Each evenly lit frontal photo of the London set stands for a face's own colours, with its brows, stubble and
sheen. It is multiplied by a probe's irradiance at the normals of that person's own mesh. No shadows are cast.
Figures in brackets are without the finisher.
"""

import argparse
from itertools import product
from pathlib import Path

import cv2
import mitsuba
import numpy as np
from quality import TONES, tone_of
from scipy.spatial.transform import Rotation

from dmf_core.charts import OUTSIDE, rasterize
from dmf_core.face import Pose, head
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.light import LUMA, SIDE, WHITE, measure_light, scene_of
from dmf_plugins.camera.key_light import GAMMA, shading, studio_key
from dmf_plugins.camera.lighting import Lighting
from dmf_plugins.collection import list_photos, read_portrait
from dmf_plugins.mattes.segmenter import with_mattes

PEOPLE = 8  # of each tone, under the probes
AHEAD = Pose.turned(0, 0)
_POINTS = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32)
BALL = (_POINTS / np.linalg.norm(_POINTS, axis=1, keepdims=True))[_POINTS[:, 2] < -0.2]  # its visible normals


def probe_lights(path):
    """Directions, and the light from each."""
    radiance = cv2.resize(
        np.array(mitsuba.Bitmap(str(path)), np.float32)[..., :3] @ LUMA,
        (32, 16),
        interpolation=cv2.INTER_AREA,
    )
    down, around = np.meshgrid(np.arange(0.5, 16) * np.pi / 16, np.arange(32) * np.pi / 16, indexing="ij")
    directions = np.dstack([np.sin(down) * np.sin(around), -np.cos(down), np.sin(down) * np.cos(around)])
    return directions.reshape(-1, 3), (radiance.clip(0) * np.sin(down)).ravel()


def level_under(lights, normals):
    directions, strengths = lights
    return ((normals @ directions.T).clip(0) @ strengths) ** (1 / GAMMA)


def mesh_normals(mesh):
    corners, normals = mesh[head.TRIANGLES], np.zeros_like(mesh)
    crossed = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    flat = head.FLAT[head.TRIANGLES]
    winding = np.sign(np.linalg.det(flat[:, 1:] - flat[:, :1]))
    np.add.at(normals, head.TRIANGLES, -(crossed * winding[:, None])[:, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def relit(portrait, lights):
    """Exposed so that white would be at full level on the lit side of the face."""
    mesh, (height, width) = portrait.face.mesh, portrait.pixels.shape[:2]
    levels = level_under(lights, mesh_normals(mesh))
    levels /= np.quantile(levels, 0.85)
    gains = rasterize(
        mesh[head.TRIANGLES, :2], levels[head.TRIANGLES, None].repeat(2, 2), Rect(0, 0, width, height)
    )
    gains = np.where(gains[..., :1] == OUTSIDE, np.median(levels), gains[..., :1])
    return ArrayFrame(cv2.convertScaleAbs(portrait.pixels * gains.astype(np.float32)))


def estimated(frame, face):
    """The finisher's estimate, and the five numbers that the model reads."""
    lighting = Lighting()
    lighting.observe(frame, with_mattes(frame, face), paints_skin=False)
    return lighting.at(0), measure_light(frame, face, scene_of(frame))


def errors_of(logs, truth):
    """On a ball: in the direction of its bright side, in its left-to-right contrast, and over all of it."""
    brightest = [BALL[np.argsort(each)[-len(BALL) // 5 :]].mean(0) for each in (logs, truth)]
    cosine = np.dot(*brightest) / np.prod(np.linalg.norm(brightest, axis=1))
    miss = (logs - truth) * GAMMA / np.log(2)
    across = miss[BALL[:, 0] > 0.5].mean() - miss[BALL[:, 0] < -0.5].mean()
    return np.degrees(np.arccos(min(cosine, 1))), abs(across), miss.std()


def errors_under(portrait, lights):
    found, light = estimated(relit(portrait, lights), portrait.face)
    keys, truth = (found.key, studio_key(light[SIDE].item())), np.log(level_under(lights, BALL))
    return [errors_of(shading(BALL, key, AHEAD), truth) for key in keys]


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def direction_table(people, probes):
    print_row("Skin", "Renders", "Direction, degrees", "Left against right, stops", "Shading, stops")
    print_row(*["---"] * 5)
    for tone, portraits in people.items():
        turns = Rotation.from_euler("y", np.random.default_rng(0).uniform(0, 7, (PEOPLE * len(probes), 1)))
        errors = [
            errors_under(portrait, (turn.apply(directions), strengths))
            for (portrait, (directions, strengths)), turn in zip(
                product(portraits[:PEOPLE], probes), turns, strict=False
            )
        ]
        cells = zip(*np.mean(errors, 0), (0, 2, 2), strict=True)
        print_row(tone, len(errors), *(f"{now:.{n}f} ({before:.{n}f})" for now, before, n in cells))


def white_level(portrait, dimming):
    """With the person dimmed against a background that stays bright; with the finisher, and without."""
    face, pixels = portrait.face, portrait.pixels
    head_and_body = np.abs(np.arange(pixels.shape[1]) - face.mesh[:, 0].mean()) < face.pose.scale
    frame = ArrayFrame(cv2.convertScaleAbs(pixels * np.where(head_and_body, dimming, 1)[:, None]))
    found, light = estimated(frame, face)
    return min(found.exposure, light[WHITE].max()), light[WHITE].max()


def exposure_table(people):
    print_row("Skin", "Photos", "Good light", "Its lowest", "Dimmed to 0.5", "Dimmed to 0.25")
    print_row(*["---"] * 6)
    for tone, portraits in people.items():
        levels = np.array([[white_level(each, dimming) for dimming in (1, 0.5, 0.25)] for each in portraits])
        cells = [np.median(levels[:, 0], 0), levels[:, 0].min(0), *np.median(levels[:, 1:], 0)]
        print_row(tone, len(levels), *(f"{now:.2f} ({before:.2f})" for now, before in cells))


def by_tone(paths):
    portraits = list(map(read_portrait, paths))
    return {tone: [each for each in portraits if tone_of(each) == tone] for tone in TONES}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    mitsuba.set_variant("scalar_rgb")
    people = by_tone(path for path in list_photos(data / "faces" / "london") if "front" in path.stem)
    direction_table(people, list(map(probe_lights, sorted(data.glob("light_probes/*.exr")))))
    print()
    exposure_table(people)
