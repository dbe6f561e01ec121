"""Random edits of hair and face, as latents. A token holds the numbers, from -1 to 1, that decide one."""

import torch
from torch import Tensor
from torch.nn import functional

from dmf_core.layer import LIFT_UNIT
from dmf_plugins.image_control.condition import Person, Place
from dmf_plugins.image_control.inputs import CELL, REGIONS


class Recipe:
    """Hands out a token's numbers one after another."""

    def __init__(self, token: Tensor) -> None:
        self._numbers, self.used = token[..., None, None], 0

    @property
    def token(self) -> Tensor:
        """With zeros for the numbers that decided nothing."""
        return functional.pad(self._numbers[:, : self.used, 0, 0], (0, self._numbers.shape[1] - self.used))

    def signed(self, count: int = 1) -> Tensor:
        self.used += count
        return self._numbers[:, self.used - count : self.used]

    def between(self, low: float, high: float, count: int = 1) -> Tensor:
        return low + (high - low) * (self.signed(count) + 1) / 2

    def sometimes(self, most: float = 1.0) -> Tensor:
        """Nothing for a third of all tokens."""
        return self.between(-0.5, 1).clamp(min=0) * most


def luma(colours: Tensor) -> Tensor:
    return 0.299 * colours[:, :1] + 0.587 * colours[:, 1:2] + 0.114 * colours[:, 2:3]


def ramp(values: Tensor, low: Tensor | float, high: Tensor | float) -> Tensor:
    return ((values - low) / (high - low)).clamp(0, 1)


def blurred(planes: Tensor, reach: int = 1) -> Tensor:
    return functional.avg_pool2d(planes, 2 * reach + 1, 1, reach, count_include_pad=False)


def _latent(like: Tensor, *parts: Tensor) -> Tensor:
    planes = torch.cat([part.expand(len(like), -1, *like.shape[2:]) for part in parts], 1)
    return functional.interpolate(planes, scale_factor=float(CELL), mode="bilinear")


def hair_edit(recipe: Recipe, person: Person, place: Place) -> Tensor:
    """A dye, which may run into a second colour. Where no hair matte confines it, it keeps to the hair."""
    own, _, white = person.colours[..., None, None].unbind(1)
    x, y, hair = place.planes[:, :1], place.planes[:, 1:2], person.matte("hair")
    along = 2 * recipe.signed() * x + 2.5 * recipe.signed() * (y - recipe.signed())
    second = recipe.sometimes() * torch.sigmoid(along)
    colour = (recipe.between(0.03, 0.95, 3) + 0.6 * second * recipe.signed(3)).clamp(0.02, 1)
    # How far the result forgets the hair's own brightness, and how far it follows the light.
    keeps, lit = recipe.between(-0.2, 0.8).clamp(min=0), recipe.between(0, 1.4).clamp(max=1)
    mean = luma(own) + 0.01
    wanted = colour * white.clamp(min=0.05) ** lit * (mean / (0.3 * luma(white) + 0.01)).clamp(max=2) ** keeps
    level = (wanted.amax(1, keepdim=True) * recipe.between(0.6, 1.2)).clamp(max=0.8)
    lift = (level * (1 - mean) / (mean * (1 - level)) - 1).clamp(0, LIFT_UNIT)
    grey, alpha = recipe.between(0.4, 1.4).clamp(max=1), recipe.sometimes(0.5)
    beneath = torch.lerp(own.expand_as(wanted), mean * (1 + lift) / (1 + lift * mean), grey)
    tint = (wanted / (beneath + 0.01) - 1).clamp(-0.95, 1)
    amount = recipe.between(0.3, 1.8).clamp(max=1)
    is_person = place.scalars[:, 2, None, None, None]
    amount = amount * torch.lerp(torch.ones_like(hair), hair, is_person)
    skin = person.matte("skin")
    rest = is_person * (
        0.4 * recipe.signed(3) * skin + 0.3 * recipe.signed(3) * recipe.sometimes() * (1 - hair)
    )
    paint = torch.cat([wanted.clamp(max=1) * alpha, alpha.expand_as(lift)], 1)
    none = torch.zeros_like(grey)
    return _latent(
        hair, paint * amount, tint * amount + rest, none, none, grey * amount, lift / LIFT_UNIT * amount
    )


def face_edit(recipe: Recipe, person: Person, place: Place) -> Tensor:
    """Of the skin, lips, brows, irises, whites and teeth, which are found by their place and colour."""
    face, eyes, brows, lips, mouth = place.planes[:, 2 : 2 + len(REGIONS)].split(1, 1)
    hair_colour, skin_colour, white = person.colours[..., None, None].unbind(1)
    hair = person.matte("hair")
    bare = (1 - hair) * (1 - torch.maximum(person.matte("eyewear"), person.matte("headwear")))
    features = (eyes + brows + lips).clamp(max=1)
    spared = torch.lerp(blurred(features), (2.5 * blurred(features, 2)).clamp(max=1), recipe.between(0, 1))
    seen_skin = person.matte("skin")
    inner = ramp(blurred(face, 3), 0.5, 1)
    skin = torch.lerp(inner, torch.maximum(seen_skin, inner), recipe.between(0, 1)) * bare * (1 - spared)

    relative = luma(person.pixels) / (luma(skin_colour) + 0.02)
    red, green = (person.pixels / (skin_colour + 0.02))[:, :2].split(1, 1)
    pale = ramp(green / (red + 0.02), 0.92, 1.08)
    teeth, whites = mouth * ramp(relative, 0.45, 0.8) * pale, eyes * ramp(relative, 0.6, 0.9) * pale
    irises, dark_brows = eyes * ramp(relative, 0.7, 0.4), blurred(brows) * ramp(relative, 0.95, 0.6) * bare
    lips, shine = (lips - mouth).clamp(min=0), skin * ramp(relative, 1.1, 1.4)

    def tint(most: float) -> Tensor:
        return recipe.sometimes(most) * recipe.signed(3)

    whitening, brightening, paleness = (
        teeth * recipe.sometimes(),
        whites * recipe.sometimes(),
        recipe.sometimes(),
    )
    tints = skin * tint(0.35) + lips * tint(0.7) + irises * tint(0.9) + dark_brows * tint(0.7)
    tints = tints + whitening * 0.15 * recipe.signed(3) - shine * recipe.sometimes(0.2)
    lip_alpha, brow_alpha = lips * recipe.sometimes(0.8), dark_brows * recipe.sometimes(0.6)
    colour = lip_alpha * recipe.between(0, 1, 3) * white + brow_alpha * hair_colour
    softening = skin * recipe.between(-0.3, 1.2, 2).clamp(0, 1)
    grey = (whitening + brightening + skin * paleness**3).clamp(max=1)
    lift = (whitening + brightening) * recipe.between(0, 0.12)
    return _latent(hair, colour, lip_alpha + brow_alpha, tints, softening, grey, lift)
