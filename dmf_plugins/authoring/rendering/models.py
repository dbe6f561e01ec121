"""3D models, path-traced over a proxy head that hides them and takes their shadow."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from dmf_core.face import Pose
from dmf_core.frame import remap
from dmf_core.layer import ALPHA, COLOUR, TINT, Layer, empty_layer
from dmf_plugins.authoring.pack import Model
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot
from dmf_plugins.authoring.rendering.meshes import Mesh, proxy_head
from dmf_plugins.authoring.rendering.model_files import load_model
from dmf_plugins.authoring.rendering.scenes import Camera, Scene
from dmf_plugins.authoring.rendering.surfaces import GAMMA, glass_of, plain, silhouette_of, surface_of

SHADOW_DENSITY = 48  # pixels in a face width; shadows are soft
FAINTEST_SHADOW = 0.07  # without a floor, any prop would dim the whole face a little
_PATHS = {"type": "path", "max_depth": 4, "hide_emitters": True}
_DIRECT = {"type": "direct", "hide_emitters": True, "emitter_samples": 4, "bsdf_samples": 0}
# Unlike black paint, it ends a path at once.
_BLACK_MIRROR = {"type": "conductor", "specular_reflectance": 0.0}
_SEEN_LIGHT = {"type": "path", "max_depth": 1}
_WHITE = {"type": "rgb", "value": 1.0}


class _Cutout:
    """Meshes without the head, which is there only to hide and shade them."""

    def __init__(self, meshes: Sequence[Mesh], srgb: np.ndarray) -> None:
        self._colour = Scene(
            [(m, surface_of(m, srgb)) for m in meshes] + [(proxy_head(), _BLACK_MIRROR)], _PATHS
        )
        # White wherever the meshes are not seen.
        glowing_head = proxy_head(), {"type": "area", "radiance": _WHITE}
        self.gaps = Scene(
            [(m, silhouette_of(m)) for m in meshes] + [glowing_head],
            _SEEN_LIGHT,
            {"type": "constant", "radiance": _WHITE},
        )

    def render(self, camera: Camera) -> np.ndarray:
        """Premultiplied sRGB and alpha."""
        light, alpha = self._colour.render(camera), np.clip(1 - self.gaps.render(camera)[..., :1], 0, 1)
        alpha[alpha < 1e-4] = 0
        straight = np.maximum(light, 0) / np.maximum(alpha, 1e-3)
        straight *= straight / (straight + 0.025)  # as a camera deepens its blacks
        rolled_off = straight / (1 + straight**4) ** 0.25  # and softens its highlights
        return np.dstack([rolled_off ** (1 / GAMMA) * alpha, alpha])


class ModelDrawer:
    glow = 0.0

    def __init__(self, part: Model, assets: Path) -> None:
        self.part, self.variant = part, part.variant
        self.meshes = meshes = load_model(part, assets)
        by_glass = defaultdict(list)
        for mesh in meshes:
            by_glass[glass_of(mesh, part.rgb)].append(mesh)
        solid = by_glass[None]
        self._vertices = np.concatenate([mesh.vertices for mesh in meshes])
        self._solid = _Cutout(solid, part.rgb)
        # Glass is drawn as if solid and then faded, which has none of the noise of sampling its opacity.
        self._glazed = [
            (glass, _Cutout(solid + panes, part.rgb)) for glass, panes in by_glass.items() if glass
        ]
        white_head = (proxy_head(), plain(1.0))
        self._shaded = Scene([white_head, *((mesh, silhouette_of(mesh)) for mesh in solid)], _DIRECT)
        self._bare = Scene([white_head], self._shaded.integrator)  # so that their noise cancels

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        pose = canvas.face.pose
        rotation = Pose.turned(pose.yaw, pose.pitch).rotation
        level = (canvas.points - pose.offset[:2]) @ np.linalg.inv(pose.screen_axes).T
        layer = empty_layer(*level.shape[1::-1])

        window, size = _window(self._vertices @ rotation[:2].T, canvas.density * shot.fineness)
        slide = self.part.still_texture * pose.yaw / (2 * np.pi)
        camera = Camera(rotation, window, size, shot.side, shot.samples, slide)
        points = (level - window[0]) * canvas.density * shot.fineness
        rgba, tint = (_reduced(picture, points, shot.fineness) for picture in self._trace(camera))
        layer[..., TINT] = np.clip(tint, -1, 0)
        layer[..., ALPHA] = np.clip(rgba[..., 3:], 0, 1)
        layer[..., COLOUR] = np.clip(rgba[..., :3], 0, layer[..., ALPHA])

        if self.part.shadow:
            window, size = _window(proxy_head().vertices @ rotation[:2].T, SHADOW_DENSITY)
            shadow = self._shadow(
                camera._replace(window=window, size=size, samples=shot.samples * shot.fineness**2)
            )
            shadow = remap(shadow, (level - window[0]) * SHADOW_DENSITY, outside=0)
            darkness = self.part.shadow * shadow[..., None] * np.array([0.92, 1, 1])  # skin glows red
            layer[..., TINT] -= darkness * (1 + layer[..., TINT])
        return layer

    def _trace(self, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
        """Premultiplied sRGB and alpha, and the tint that coloured glass gives to what is behind it."""
        solid = self._solid.render(camera)
        rgba, through = solid.copy(), np.ones_like(solid[..., :3])
        for (opacity, tint), glazed in self._glazed:
            samples = max(4, round(camera.samples * opacity))
            # Mirrored lamps would wander with every change in the measured light, so glass sees them at rest.
            panes = glazed.render(camera._replace(samples=samples, side=0)) - solid
            rgba += opacity * panes
            through *= 1 + np.maximum(panes[..., 3:], 0) * np.subtract(tint, 1)
        return rgba, through - 1

    def _shadow(self, camera: Camera) -> np.ndarray:
        """How much darker the head is with the model, from 0 to 1."""
        scenes = self._bare, self._shaded, self._solid.gaps
        bare, shaded, uncovered = (scene.render(camera)[..., 0] for scene in scenes)

        def soft(values: np.ndarray, width: float = 0.016) -> np.ndarray:
            return cv2.GaussianBlur(values, (0, 0), width * SHADOW_DENSITY)

        def spread(values: np.ndarray) -> np.ndarray:  # reaches under the model, where the head is unseen
            return soft(values) + 0.01 * soft(values, 0.08)

        kept = (spread(shaded) + 1e-5) / (spread(bare * uncovered) + 1e-5)
        darkness = np.maximum(1 - np.clip(kept, 0, 1) ** (1 / 1.6) - FAINTEST_SHADOW, 0)
        # A real head's outline is not the proxy's, so the shadow fades before it.
        well_inside = np.clip(2.2 * soft((bare > 0).astype(np.float32), 0.06) - 1.2, 0, 1)
        return darkness * well_inside


def _reduced(rgba: np.ndarray, points: np.ndarray, side: int) -> np.ndarray:
    """The mean of a square of pixels round each point."""
    offsets = np.indices((side, side)).reshape(2, -1).T - (side - 1) / 2
    return np.mean([remap(rgba, points + offset, outside=0, cubic=True) for offset in offsets], 0)


def _window(points: np.ndarray, density: float) -> tuple[np.ndarray, tuple[int, int]]:
    """Two corners around the points, on whole pixels, and the size in pixels between them."""
    low, high = np.floor(points.min(0) * density) - 2, np.ceil(points.max(0) * density) + 2
    return np.array([low, high]) / density, (int(high[0] - low[0]), int(high[1] - low[1]))
