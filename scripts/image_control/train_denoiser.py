"""Pre-trains the denoiser on random edits of the sitters that label.py wrote.

python scripts/image_control/train_denoiser.py sitters.pkl denoiser-1.safetensors --steps 4000
"""

import argparse
from pathlib import Path

import torch
from random_edits import Recipe, face_edit, hair_edit
from random_textures import random_footprint, texture
from safetensors.torch import load_file, save_file
from sitters import Sitter, held_out, load_sitters
from torch import Tensor

from dmf_core.charts import place_chart
from dmf_core.face import Face
from dmf_core.interfaces import View
from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.image_control.condition import Condition, Person, Place, person_in, place_of
from dmf_plugins.image_control.denoiser import Denoiser
from dmf_plugins.image_control.encoder import encode
from dmf_plugins.image_control.latent import TOKEN_WIDTH
from dmf_plugins.image_control.window import Window
from dmf_plugins.looks.charts import CHARTS, texture_chart
from dmf_plugins.looks.training.noising import cropped, denoising_cost, random_gain, random_sigmas
from dmf_plugins.shared.portraits import Portrait

RATE = 4e-3
WITHOUT_TOKEN, WITHOUT_SOURCE = 0.12, 0.07
# For hair, faces and textures: a batch's crops, their side in cells, and their weight in the loss.
COUNTS, SIDES, WEIGHTS = (7, 4, 6), (16, 28, 28), (1, 2, 8)


def seen(sitter: Sitter) -> list[Person]:
    """In the hair's chart and the face's."""
    portrait = Portrait(sitter.name, sitter.pixels, Face(sitter.mesh))
    logits = encode(window := Window.of(portrait.frame, portrait.face))
    charts = (place_chart(CHARTS[region], portrait.face) for region in ("hair", "face"))
    views = (
        View(chart.source(portrait.frame), portrait.light, (0, 0, 0), 0, chart=chart) for chart in charts
    )
    return [Person(*(part.half() for part in person_in(view, window, logits))) for view in views]


class Task:
    def __init__(self, sitters: list[Sitter], batches: int, device: torch.device) -> None:
        self.heads, self.faces = (
            Person(*(torch.cat(part).to(device) for part in zip(*people, strict=True)))
            for people in zip(*map(seen, sitters), strict=True)
        )
        self.counts, self.device = [batches * count for count in COUNTS], device
        specs = CHARTS | {"texture": texture_chart((-0.7, -0.6, 0.7, 1.0), 280)}
        self.places = {name: Place(*(t.to(device) for t in place_of(spec))) for name, spec in specs.items()}
        self.mean_costs = torch.zeros(len(COUNTS), device=device)

    def loss(self, model: Denoiser) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            kinds = self._hair(), self._face(), self._texture()
        costs = []
        for clean, sigma, condition, token in kinds:
            drawn = model(clean + sigma.view(-1, 1, 1, 1) * torch.randn_like(clean), sigma, condition, token)
            # The root keeps strong edits, and those that no token tells, from drowning faint ones.
            costs.append((denoising_cost(drawn, clean, sigma).mean((1, 2, 3)) + 0.02).sqrt().mean())
        self.mean_costs.lerp_(torch.stack(costs).detach(), 0.01)
        return sum(weight * cost for weight, cost in zip(WEIGHTS, costs, strict=True))

    def _hair(self) -> tuple:
        person, place, recipe = self._crops(self.heads, self.places["hair"], 0)
        scalars = place.scalars.lerp(self.places["person"].scalars, self._chance(0.2, self.counts[0]))
        place = place._replace(scalars=scalars)
        return self._example(hair_edit(recipe, person, place), person, place, recipe, 0.6)

    def _face(self) -> tuple:
        person, place, recipe = self._crops(self.faces, self.places["face"], 1)
        return self._example(face_edit(recipe, person, place), person, place, recipe, 0.6)

    def _texture(self) -> tuple:
        """Without the person's pixels."""
        corner = self.heads._replace(
            pixels=self.heads.pixels[..., :1, :1], mattes=self.heads.mattes[..., :1, :1]
        )
        person, place, recipe = self._crops(corner, self.places["texture"], 2)
        density = 0.9 * torch.rand(self.counts[2], 1, device=self.device) - 0.7
        place = place._replace(scalars=place.scalars + torch.nn.functional.pad(density, (3, 0)))
        footprint = random_footprint(place.planes)
        return self._example(texture(recipe, person, footprint), person, place, recipe, 0.06, footprint)

    def _chance(self, share: float, count: int) -> Tensor:
        return (torch.rand(count, 1, device=self.device) < share).float()

    def _crops(self, people: Person, place: Place, kind: int) -> tuple[Person, Place, Recipe]:
        count, side, sizes = self.counts[kind], SIDES[kind], place.planes.shape[2:]
        rows = torch.randint(len(people.pixels), (count,), device=self.device)
        corner = [torch.randint(size - side + 1, (count,), device=self.device) for size in sizes]
        pixels, mattes = (cropped(planes.expand(-1, -1, *sizes), rows, corner, side) for planes in people[:2])
        person = Person(pixels, mattes, people.colours[rows].float(), people.contrast[rows].float())
        place = place._replace(planes=cropped(place.planes, rows * 0, corner, side))
        recipe = Recipe(2 * torch.rand(count, TOKEN_WIDTH, device=self.device) - 1)
        return person.relit(random_gain(count, self.device)), place, recipe

    def _example(
        self,
        clean: Tensor,
        person: Person,
        place: Place,
        recipe: Recipe,
        pure_share: float,
        footprint: Tensor | None = None,
    ) -> tuple:
        asked, source = (1 - self._chance(share, len(clean)) for share in (WITHOUT_TOKEN, WITHOUT_SOURCE))
        given = torch.cat([asked, source, source * (footprint is None)], 1)
        footprint = torch.ones_like(person.pixels[:, :1]) if footprint is None else footprint
        sigma = random_sigmas(len(clean), pure_share, self.device)
        return clean, sigma, Condition.of(person, place, footprint, given), recipe.token * asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sitters", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--steps", type=int, help="in place of the minutes")
    parser.add_argument("--batches", type=int, default=1, help="multiplies the batch, for a GPU")
    parser.add_argument("--every", type=int, default=1, help="take one sitter in this many")
    parser.add_argument("--start-from", type=Path, help="the weights of an earlier run")
    options = parser.parse_args()
    sitters = [sitter for sitter in load_sitters(options.sitters) if not held_out(sitter)][:: options.every]
    torch.manual_seed(0)
    task = Task(sitters, options.batches, device := training_device())
    model, shown = Denoiser().to(device), set()
    if options.start_from:
        model.load_state_dict(load_file(options.start_from))

    def progress(_: str, share: float) -> None:
        if (twentieth := int(20 * share)) not in shown:
            shown.add(twentieth)
            print(f"{share:.0%}: hair, face, texture {task.mean_costs.cpu().numpy().round(3)}")

    checkpoint, budget = options.output.with_suffix(".checkpoint"), Budget(options.minutes, options.steps)
    steps = fit(model, lambda: task.loss(model), RATE, budget, checkpoint, progress)
    save_file(
        {name: value.half().contiguous().cpu() for name, value in model.state_dict().items()}, options.output
    )
    print(f"{steps} steps on {len(sitters)} sitters")


if __name__ == "__main__":
    main()
