"""Training scenes, made in batches on the device: a sitter, things behind and in front, and a camera."""

from functools import partial
from typing import NamedTuple

import hands
import sitters
import targets
import torch
from camera_faults import filmed
from chance import Chance
from encoder_network import normalized
from eyewear import with_glasses
from torch import Tensor
from torch.nn import functional

from dmf_plugins.image_control.window import SIDE, SPAN

CHIN = 0.7  # face widths below a sitter's middle


class Stock(NamedTuple):
    """All that scenes are made of. Chances are cumulative, over the sitters."""

    planes: Tensor
    skins: Tensor
    heads: Tensor
    may_get_glasses: Tensor
    chances: Tensor
    headwear_chances: Tensor
    hair_chances: Tensor
    backdrops: Tensor
    sprites: Tensor


class Batch(NamedTuple):
    planes: Tensor  # the normalized windows
    mattes: Tensor  # as the encoder gives them: at half size, with a channel for each quarter of a pixel
    weights: Tensor  # how much each of their values matters


class Scenes:
    def __init__(self, stock: Stock, batch: int) -> None:
        self._stock, self._chance = stock, Chance(batch, stock.planes.device)
        steps = (torch.arange(SIDE, device=stock.planes.device) + 0.5) * SPAN / SIDE - SPAN / 2
        self._places = torch.stack(torch.meshgrid(steps, steps, indexing="xy"))[None]

    @torch.no_grad()
    def draw(self) -> Batch:
        chance, stock = self._chance, self._stock
        chosen, places = chance.index(stock.chances), self._framed()
        seen = _sampled(stock.planes[chosen, : targets.SKETCH], places, sitters.SPAN) / 255
        picture, hair, person, skin, _, headwear, front = seen[:, :9].split([3, 1, 1, 1, 1, 1, 1], 1)
        eyewear_doubt, head_doubt, front_doubt, skin_doubt, in_photo = seen[:, 9:].split(1, 1)
        slip = chance.uniform(0.3, 1.6)
        rough = _turned(places, chance.normal(0, 0.025) * slip) * (1 + chance.normal(0, 0.025, 2) * slip)
        rough = rough + chance.normal(0, 0.017, 2) * slip
        sketch = _sampled(stock.planes[chosen, targets.SKETCH :], rough, sitters.SPAN, "nearest")

        clothes = (person - hair).clamp(0) * ((places[:, 1:] - CHIN - 0.2) * 4).clamp(0, 1)
        for matte, share in ((hair, 0.15), (clothes, 0.3)):
            for dyed in chance.sometimes(share):
                picture = torch.lerp(picture, self._dyed(picture, matte), matte * dyed)
        is_sure, eyewear = head_doubt.amax((2, 3), True) == 0, torch.zeros_like(hair)
        replaced = torch.zeros_like(is_sure)
        for wanted in chance.sometimes(0.45):
            replaced = wanted * is_sure
            picture = torch.lerp(picture, self._backdrop(places), (1 - person) * replaced)
        for wanted in chance.sometimes(0.3):
            worn = wanted * stock.may_get_glasses[chosen].view(-1, 1, 1, 1)
            picture, eyewear = with_glasses(chance, picture, places, stock.heads[chosen], hair, worn)

        on_face, is_frontal = (sketch > 3).float(), stock.heads[chosen, :1, :1, None] > 0.9
        may_get_more = is_sure * is_frontal * (headwear.amax((2, 3), True) == 0)
        additions = (
            (0, 0.1, partial(self._borrowed, stock.hair_chances, 3, places)),
            (1, 0.08, partial(self._borrowed, stock.headwear_chances, 7, places)),
            (1, 0.05, partial(self._headscarf, places, person, on_face)),
        )
        for is_hat, share, make in additions:
            for wanted in chance.sometimes(share):
                colour, cover = make()
                cover = cover * wanted * may_get_more
                picture, person = torch.lerp(picture, colour, cover), torch.maximum(person, cover)
                hair, headwear = hair + cover * (1 - is_hat - hair), headwear + cover * (is_hat - headwear)
                skin, eyewear = skin * (1 - cover), eyewear * (1 - cover)

        covered = torch.zeros_like(front)
        tone, place = stock.skins[chosen, :, None, None], chance.normal(0, 0.36, 2)
        place[:, 1] += 0.3
        for present in (*chance.sometimes(0.55), *chance.sometimes(0.1)):
            picture, cover = self._pasted(picture, tone, places - place, present)
            place, covered = place + chance.normal(0.03, 0.3, 2), covered + cover * (1 - covered)
        # Nothing tells whether what misses the face is in front of it.
        misses = (covered * on_face).sum((2, 3), True) < 15
        front_weight = (1 - front_doubt) * (1 - covered * misses) * (0.4 + 0.8 * on_face)
        shown = torch.cat([hair, person, skin * (1 - eyewear), eyewear, headwear], 1) * (1 - covered)
        mattes = torch.cat([shown, (front + covered * 1.2).clamp(max=1)], 1)
        mattes[:, 1:2] = person

        edges = 0.55 + 5 * chance.uniform(channels=4) ** 1.3
        in_frame = ((self._places < edges[:, :2]) & (self._places > -edges[:, 2:])).all(1, True).float()
        # Beyond the photo its edge is repeated. That is good background, but no good person.
        in_frame = in_frame * torch.maximum((in_photo > 0.5).float(), chance.happens(0.3 + 0.5 * replaced))
        known = in_frame * torch.maximum(in_photo, (seen[:, 4:5] < 0.02).float())
        sure = 1 - head_doubt
        hair_weight = sure * (1 + 2 * on_face)  # paint on a fringe is seen at once
        weights = [hair_weight, sure * (1 - covered), sure * (1 - skin_doubt), 1 - eyewear_doubt, sure]
        weights.append(front_weight)
        window = torch.cat([filmed(chance, picture, person) * 255, sketch * in_frame], 1)
        quarters = (functional.pixel_unshuffle(part, 2) for part in (mattes, torch.cat(weights, 1) * known))
        return Batch(normalized(window), *quarters)

    def _framed(self) -> Tensor:
        """Where on the sitter each pixel lies. Some windows are wide, with the body and hair drawn out."""
        chance = self._chance
        wide = chance.happens(0.14)
        zoom = (chance.normal(0, 0.08) + chance.normal(0, 0.04, 2)).exp() * (
            1 + wide * chance.uniform(0.3, 0.95)
        )
        x, y = (_turned(self._places, chance.normal(0, 0.08)) * zoom + chance.normal(0, 0.06, 2)).split(1, 1)
        y = y + wide * chance.uniform(0.2, 0.9)
        stretch = 1 + chance.uniform(0, 2.5) * torch.maximum(wide, chance.happens(0.2) * 0.4)
        y = y.clamp(max=CHIN) + (y - CHIN).clamp(min=0) / stretch
        mirror = 1 - 2 * chance.happens(0.5)
        return torch.cat([x * mirror, y], 1) + chance.field(6, 2) * chance.uniform(0, 0.035)

    def _dyed(self, picture: Tensor, matte: Tensor) -> Tensor:
        grey = picture.mean(1, keepdim=True) + 0.03
        mean = (grey * matte).sum((2, 3), True) / (matte.sum((2, 3), True) + 1) + 0.02
        return (self._chance.colour() * (grey / mean) ** self._chance.uniform(0.5, 1)).clamp(max=1)

    def _backdrop(self, places: Tensor) -> Tensor:
        """It may have a bystander, whose hair and face are not the sitter's."""
        chance = self._chance
        backdrop = _sampled(chance.pick(self._stock.backdrops), self._places, SPAN) / 255
        aside = torch.cat(
            [chance.uniform(1.05, 1.8) * (1 - 2 * chance.happens(0.5)), chance.normal(0, 0.35)], 1
        )
        other = self._stock.planes[chance.index(self._stock.hair_chances), :5]
        other = _sampled(other, (places - aside) * chance.uniform(0.9, 1.6), sitters.SPAN) / 255
        return torch.lerp(backdrop, other[:, :3], other[:, 4:] * chance.happens(0.2))

    def _borrowed(self, chances: Tensor, plane: int, places: Tensor) -> tuple[Tensor, Tensor]:
        """Another sitter's hair or headwear. Hair that is set lower makes a fringe."""
        chance, planes = self._chance, self._stock.planes
        index, places = chance.index(chances), places * chance.uniform(0.92, 1.08, 2)
        places[:, 1:] -= chance.uniform(0, 0.2)
        lent = torch.cat([planes[index, :3], planes[index, plane : plane + 1]], 1)
        colour, cover = (_sampled(lent, places, sitters.SPAN) / 255).split(3, 1)
        colour = torch.lerp(colour, self._dyed(colour, cover), chance.happens(0.6 if plane == 7 else 0.1))
        return colour, (cover * 1.5 - 0.5).clamp(0, 1)

    def _headscarf(self, places: Tensor, person: Tensor, on_face: Tensor) -> tuple[Tensor, Tensor]:
        """Folded cloth over all of the head and neck but the face. Few of the photos have one."""
        chance = self._chance
        outline, opening = functional.avg_pool2d(torch.cat([person, on_face], 1), 9, 1, 4).split(1, 1)
        hem = chance.uniform(0.9, 1.8) - places[:, 1:] - 0.3 * places[:, :1] ** 2
        cover = (outline * 8 - 2).clamp(0, 1) * (chance.uniform(4, 7) - opening * 8).clamp(0, 1)
        rings = (places - chance.normal(-0.15, 0.2, 2)).norm(dim=1, keepdim=True) * chance.uniform(8, 30)
        folds = (rings + chance.field(6) * 2).sin() * chance.field(5) * chance.uniform(0.05, 0.3)
        print_ = chance.field(45, 3) * chance.uniform(0, 0.2) * chance.happens(0.3)
        shade = (1 + folds + chance.field(4) * 0.12) * (0.6 + 0.4 * outline) * (1 - opening * 0.6)
        return ((chance.colour() + print_ + 0.04) * shade).clamp(0, 1), cover * (hem * 40).clamp(0, 1)

    def _pasted(
        self, picture: Tensor, tone: Tensor, places: Tensor, present: Tensor
    ) -> tuple[Tensor, Tensor]:
        """With a hand or a thing and its shadow; also gives its opacity."""
        chance = self._chance
        places = _turned(places, chance.normal(0, 0.75) + chance.uniform(-2, 2) * chance.happens(0.2))
        places = places * chance.normal(-0.12, 0.19).exp()
        places[:, :1] *= 1 - 2 * chance.happens(0.5)
        sprite = _sampled(chance.pick(self._stock.sprites), places, hands.SIDE / hands.UNIT)
        shade, other, opacity = sprite.split([3, 1, 1], 1)
        opacity, pale = opacity * present, chance.uniform(0, 0.45) * chance.happens(0.25)
        tone = torch.lerp(tone, tone / (tone.amax(1, True) + 0.01) * 0.85, pale)
        tone = tone * (chance.normal(-0.02, 0.14) + chance.normal(0, 0.025, 3)).exp()
        pattern = _sampled(chance.pick(self._stock.backdrops), places, SPAN) / 255
        colour = torch.lerp(tone, torch.lerp(chance.colour(), pattern, chance.happens(0.45)), other)
        shadow = functional.interpolate(functional.avg_pool2d(opacity, 5), scale_factor=5, mode="bilinear")
        shadow = _sampled(shadow, self._places - chance.normal(0.01, 0.04, 2), SPAN)
        picture = picture * (1 - shadow * chance.uniform(-0.2, 0.65).clamp(min=0))
        return torch.lerp(picture, colour * shade, opacity), opacity


def _turned(places: Tensor, angle: Tensor) -> Tensor:
    x, y = places.split(1, 1)
    return torch.cat([x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()], 1)


def _sampled(planes: Tensor, places: Tensor, span: float, mode: str = "bilinear") -> Tensor:
    grid = (places * (2 / span)).permute(0, 2, 3, 1).expand(len(planes), -1, -1, -1)
    return functional.grid_sample(planes.float(), grid, mode, "border", align_corners=False)
