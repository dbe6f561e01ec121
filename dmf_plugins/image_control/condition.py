"""The denoiser's inputs as tensors, and how it is shown them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import MatteName
from dmf_core.interfaces import View
from dmf_plugins.image_control.inputs import PLACE_PLANES, person_arrays, place_arrays
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import Window

PLANES = 4 + len(MATTES) + PLACE_PLANES + 1
SCALARS = 9 + 9 + 2 + 2 + 4


class Person(NamedTuple):
    """Each tensor starts with the batch. Planes have a value for each cell; colours run from 0 to 1."""

    pixels: Tensor
    mattes: Tensor
    colours: Tensor  # 3 x 3: of the hair, the skin and the light's white
    contrast: Tensor  # 2: the spread of the hair's brightness over its mean, and the footage's colourfulness

    def relit(self, gain: Tensor) -> "Person":
        """Under a light of another colour. The encoder is blind to that."""
        return self._replace(pixels=self.pixels * gain[..., None, None], colours=self.colours * gain[:, None])

    def matte(self, name: MatteName) -> Tensor:
        return self.mattes[:, MATTES.index(name), None]

    def rows(self, rows: Tensor) -> "Person":
        return Person(*(tensor.index_select(0, rows).float() for tensor in self))


class Place(NamedTuple):
    planes: Tensor  # x and y in face widths, `REGIONS`, and waves
    scalars: Tensor


class Condition(NamedTuple):
    planes: Tensor
    scalars: Tensor

    @classmethod
    def of(cls, person: Person, place: Place, footprint: Tensor, given: Tensor) -> "Condition":
        """`footprint` is how much the effect draws in each cell. `given` has three flags for each row.

        They are: a token, the person's colours, and their pixels.
        """
        token, colours, pixels = given[..., None, None].split(1, 1)
        skin = person.colours[:, 1].mean(1).view(-1, 1, 1, 1)
        relative = ((person.pixels.mean(1, keepdim=True) + 0.03) / (skin + 0.03)).log()
        seen = torch.cat([3 * person.pixels - 1.2, 1.5 * relative, 2 * person.mattes], 1) * pixels
        planes = [seen, place.planes.expand(len(given), -1, -1, -1), 2 * footprint * token]
        flat = person.colours.flatten(1)
        pooled = torch.cat([4 * flat - 2, (flat + 0.02).log() + 1, 2 * person.contrast - 1], 1)
        scalars = [pooled * colours[..., 0, 0], given[:, :2], place.scalars.expand(len(given), -1)]
        return cls(torch.cat(planes, 1), torch.cat(scalars, 1))


def person_in(view: View, window: Window, logits: np.ndarray) -> Person:
    return Person(*map(torch.from_numpy, person_arrays(view, window, logits)))


def place_of(spec: ChartSpec) -> Place:
    return Place(*map(torch.from_numpy, place_arrays(spec)))
