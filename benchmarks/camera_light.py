"""Checks the light that the finisher `camera` estimates, on faces under light probes, and prints Markdown.

python benchmarks/camera_light.py DATA_FOLDER

Each evenly lit frontal photo of the London set stands for a face's own colours, with its brows, stubble and sheen.
It is multiplied by a probe's irradiance at the normals of that person's own mesh. No shadows are cast.
"""

import argparse
from pathlib import Path

import cv2
import mitsuba
import numpy as np
from scipy.spatial.transform import Rotation

from dmf_core.charts import OUTSIDE, rasterize
from dmf_core.face import Pose, head
from dmf_core.frame import ArrayFrame, Rect
from dmf_core.light import LUMA, SIDE, WHITE, measure_light, scene_of
from dmf_core.plugins import plugin_manager
from dmf_plugins.camera.key_light import GAMMA, shading, studio_key
from dmf_plugins.camera.lighting import Lighting
from dmf_plugins.collection import list_photos, read_portrait

TONES = {"Dark": (0, 0.42), "Medium": (0.42, 0.58), "Light": (0.58, 1)}  # the cheeks' luma in even light
PEOPLE, TURNS = 5, 4  # of each tone; and of each probe about the vertical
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
    lighting, segmenter = Lighting(), plugin_manager().hook.dmf_segmenter()
    lighting.observe(frame, segmenter.segment(frame, [face])[0] if segmenter else face, paints_skin=False)
    return lighting, measure_light(frame, face, scene_of(frame))


def errors_of(logs, truth):
    """On a ball: in the direction of its brightest side, in its left-to-right contrast, and over all of it."""
    brightest = [BALL[np.argsort(each)[-len(BALL) // 5 :]].mean(0) for each in (logs, truth)]
    cosine = np.dot(*brightest) / np.prod(np.linalg.norm(brightest, axis=1))
    miss = (logs - truth) * GAMMA / np.log(2)
    across = miss[BALL[:, 0] > 0.5].mean() - miss[BALL[:, 0] < -0.5].mean()
    return np.degrees(np.arccos(min(cosine, 1))), abs(across), miss.std()


def direction_table(people, probes):
    print(
        "| Skin | Renders | Direction, degrees | Left against right, stops | Shading, stops |\n|---|---|---|---|---|"
    )
    for tone, portraits in people.items():
        rows = []
        for number, portrait in enumerate(portraits[:PEOPLE]):
            for index, (directions, strengths) in enumerate(probes):
                turn = Rotation.from_euler("y", 360 * (index + number * 1.3) / TURNS, degrees=True)
                lights = turn.apply(directions), strengths
                lighting, light = estimated(relit(portrait, lights), portrait.face)
                keys = lighting.key.mean, studio_key(light[SIDE].item())
                rows.append(
                    [errors_of(shading(BALL, key, AHEAD), np.log(level_under(lights, BALL))) for key in keys]
                )
        (angle, across, whole), before = np.mean(rows, 0)
        cells = (
            f"{angle:.0f} ({before[0]:.0f}) | {across:.2f} ({before[1]:.2f}) | {whole:.2f} ({before[2]:.2f})"
        )
        print(f"| {tone} | {len(rows)} | {cells} |")


def white_level(portrait, dimming):
    """With the person dimmed against a background that stays bright; with the finisher, and without."""
    face, pixels = portrait.face, portrait.pixels
    head_and_body = np.abs(np.arange(pixels.shape[1]) - face.mesh[:, 0].mean()) < face.pose.scale
    frame = ArrayFrame(cv2.convertScaleAbs(pixels * np.where(head_and_body, dimming, 1)[:, None]))
    lighting, light = estimated(frame, face)
    return min(lighting.exposure(0), light[WHITE].max()), light[WHITE].max()


def exposure_table(people):
    print(
        "\n| Skin | Photos | Good light | Its lowest | Dimmed to 0.5 | Dimmed to 0.25 |\n|---|---|---|---|---|---|"
    )
    for tone, portraits in people.items():
        levels = np.array([[white_level(each, dimming) for dimming in (1, 0.5, 0.25)] for each in portraits])
        cells = [np.median(levels[:, 0], 0), levels[:, 0].min(0), *np.median(levels[:, 1:], 0)]
        print(
            f"| {tone} | {len(levels)} |",
            " | ".join(f"{now:.2f} ({before:.2f})" for now, before in cells),
            "|",
        )


def by_tone(paths):
    portraits = list(map(read_portrait, paths))
    return {
        tone: [p for p in portraits if low <= p.skin @ LUMA < high] for tone, (low, high) in TONES.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    mitsuba.set_variant("scalar_rgb")
    people = by_tone(path for path in list_photos(data / "faces" / "london") if "front" in path.stem)
    direction_table(people, list(map(probe_lights, sorted(data.glob("light_probes/*.exr")))))
    exposure_table(people)
