"""Painting tools for stickers that look solid. Lengths are in face widths."""

import cv2
import numpy as np
from PIL import Image
from shapes import curve

LAMP = np.array([-0.12, -0.62, -0.78])
HALFWAY = (LAMP - (0, 0, 1)) / np.linalg.norm(LAMP - (0, 0, 1))


def rgb(code):
    return np.frombuffer(bytes.fromhex(code), np.uint8) / 255


def mix(first, second, share):
    return first + (second - first) * np.asarray(share)[..., None]


class Sheet:
    """A premultiplied RGBA picture over a box."""

    def __init__(self, left, top, right, bottom, density):
        self.corner, self.density = np.array([left, top]), density
        shape = round((bottom - top) * density), round((right - left) * density)
        self.y, self.x = (np.indices(shape) + 0.5) / density + self.corner[::-1, None, None]
        self.pixels = np.zeros((*shape, 4))

    def inside(self, points):
        """How far inside a smooth, closed outline each pixel is; negative outside."""
        mask = np.zeros(self.x.shape, np.uint8)
        cv2.fillPoly(mask, [self._fine(curve(points, 400, closed=True))], 1, shift=4)
        inner, outer = (cv2.distanceTransform(each, cv2.DIST_L2, 0) for each in (mask, 1 - mask))
        return self.blur((inner - outer) / self.density, 1.2 / self.density)

    def blur(self, values, width):
        return cv2.GaussianBlur(np.asarray(values, np.float32), (0, 0), width * self.density)

    def noise(self, seed, width):
        values = self.blur(np.random.default_rng(seed).normal(size=self.x.shape), width)
        return values / values.std()

    def spot(self, x, y, width, height):
        return np.exp(-(((self.x - x) / width) ** 2) - ((self.y - y) / height) ** 2)

    def dome(self, depth, radius):
        """The height of a shape whose edge is rounded with that radius."""
        return self.blur(radius * np.sqrt(1 - (1 - np.clip(depth / radius, 0, 1)) ** 2), radius / 8)

    def light(self, height, shininess=40):
        """The diffuse light on a surface, and its highlight."""
        down, across = np.gradient(height, 1 / self.density)
        normals = -np.dstack([across, down, np.ones_like(height)])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        return 0.5 + 0.58 * np.clip(normals @ LAMP, -0.2, 1), np.clip(normals @ HALFWAY, 0, 1) ** shininess

    def paint(self, colour, alpha):
        opaque = np.dstack([np.broadcast_to(np.clip(colour, 0, 1), (*alpha.shape, 3)), np.ones_like(alpha)])
        self.pixels = mix(self.pixels, opaque, np.clip(alpha, 0, 1))

    def shadow(self, alpha):
        """Falls only on what is painted already."""
        self.pixels[..., :3] *= 1 - alpha[..., None]

    def fur(self, colour, cover, direction, length, seed):
        """Hairs that start where `cover` is 1 and lie along `direction`, in radians, in tufts."""
        rng, coat = np.random.default_rng(seed), np.zeros(self.pixels.shape, np.uint8)
        direction = direction + 0.13 * self.noise(seed, length / 3)
        tufts = 1 + 0.045 * self.noise(seed + 1, length / 5)
        rows, columns = np.nonzero(rng.random(cover.shape) < cover * 2.2 / (length * self.density))
        for index in np.argsort(-rows + rng.normal(0, length * self.density / 2, len(rows))):
            at = rows[index], columns[index]
            angles = direction[at] + rng.normal(0, 0.1) + np.linspace(0, rng.normal(0, 0.25), 4)
            steps = np.column_stack([np.cos(angles), np.sin(angles)]) * length * rng.uniform(0.12, 0.3)
            hair = self._fine(np.cumsum(steps, 0) - steps[0] + (self.x[at], self.y[at]))
            shade = np.clip(colour[at] * tufts[at] * rng.normal(1, 0.07), 0, 1) * 255
            cv2.polylines(coat, [hair], False, (*shade, 255), 1, cv2.LINE_AA, 4)
        self.pixels = coat / 255 + self.pixels * (1 - coat[..., 3:] / 255)

    def picture(self, mirrored=False):
        """With `mirrored`, it is the right half."""
        pixels = np.hstack([self.pixels[:, ::-1], self.pixels]) if mirrored else self.pixels
        size = pixels.shape[1::-1]
        stored = (np.clip(pixels, 0, 1) * 255).round().astype(np.uint8)
        return Image.frombytes("RGBa", size, stored.tobytes()).reduce(2).convert("RGBA")

    def _fine(self, points):
        return np.round(((points - self.corner) * self.density - 0.5) * 16).astype(np.int32)
