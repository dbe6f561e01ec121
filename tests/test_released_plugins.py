"""A plugin as release 0.3.0 described one: it inherits from nothing, and leaves out all that is optional."""

import sys

import numpy as np
from effects.toys import site
from samples import mannequin

from dmf_core import Editor, Sampling, Settings

__all__ = ["site"]

PLUGIN = """
import numpy as np
import torch
from dmf_core import hookimpl
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face
from dmf_core.frame import Rect
from dmf_core.occlusion import Occlusion
from dmf_core.sampler import Denoisers

class Middle:
    def track(self, frame):
        return [Face(np.load("mesh.npy"))]

class LeftHalf:
    def find(self, frame, faces):
        return {1: Occlusion(Rect(0, 0, 128, 256), np.ones((256, 128), np.float32))}

class Counting:
    layers = []

    def steady_face(self, sighting):
        assert sighting.carry(sighting.face.mesh) is sighting.face.mesh
        return sighting

    def steady_layer(self, drawing):
        self.layers.append(drawing.time)
        return drawing

class White:
    chart, grade, latent_shape = ChartSpec("plane", (-0.5, -0.5, 0.5, 0.5), (32, 32)), None, (1, 32, 32, 9)

    def sigmas(self, steps):
        return [1.0] * steps

    def denoisers(self, view):
        white = lambda latent, sigma: torch.ones_like(latent) * torch.tensor([1, 1, 1, 1, 0, 0, 0, 0, 0.01])
        return Denoisers(text=white, image=white, blind=white)

    def decode(self, latent, view):
        return latent[0].numpy() - view.haze.max()

class Plain:
    def __init__(self, device):
        self.device = torch.device("cpu")

    def load(self, effect, variant=None):
        return White()

@hookimpl
def dmf_trackers(): return {"middle": Middle}
@hookimpl
def dmf_occluders(): return {"left": LeftHalf}
@hookimpl
def dmf_stabilizers(): return {"counting": Counting}
@hookimpl
def dmf_backbones(): return {"toy": Plain}
"""


class OwnFrame:
    width = height = 256

    def __init__(self, time):
        self.time, self.pixels = time, np.zeros((256, 256, 3), np.uint8)

    def read(self, rect):
        return self.pixels[rect.slices].copy()

    def write(self, rect, pixels, cover=None):
        self.pixels[rect.slices] = pixels

    def thumbnail(self, width, height):
        return np.zeros((height, width, 3), np.uint8)


def test_its_tracker_occluder_stabilizer_backbone_and_frames_work(site):
    np.save("mesh.npy", mannequin().mesh)
    site.add_plugin("zz_released", PLUGIN)
    site.add_effect("square")
    parts = {"backbone": "toy", "tracker": "middle", "occluder": "left", "stabilizers": ("counting",)}
    editor = Editor("square", settings=Settings(Sampling(2, 1, 0.9, 2), **parts))
    frames = [OwnFrame(n / 2) for n in range(3)]
    assert list(editor.edit_live(frames)) == [(frame, True) for frame in frames]
    assert all(f.pixels[90:130, 130:170].min() == 255 and not f.pixels[:, :127].any() for f in frames)
    assert sys.modules["zz_released"].Counting.layers == [0, 0.5, 1]
