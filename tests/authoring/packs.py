"""Small packs, made on the spot."""

import numpy as np
import tomlkit
from PIL import Image
from samples import changed, photo

from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.collection import largest_face
from dmf_plugins.shared.portraits import Portrait

ME = Portrait("me", photo(), largest_face(photo()))
WIDTH = ME.face.pose.scale


def square(path, colour=(0, 0, 255, 255), side=16):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGBA", (side, side), colour).save(path)
    return path.name


def renderer(assets, **tables):
    (assets / "pack.toml").write_text(tomlkit.dumps({"format": 1, **tables}))
    return Renderer.of_pack(read_pack(assets), assets)


def render(assets, shot=None, **tables):
    return renderer(assets, **tables).on_photo(ME, shot or Shot())


def centre_of_change(picture, levels=30):
    return np.argwhere(changed(ME.pixels, picture, levels)).mean(0)[::-1] + 0.5


def pixel_at(picture, landmark):
    x, y = ME.face.mesh[landmark, :2].astype(int)
    return picture[y, x].astype(int)
