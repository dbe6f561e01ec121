"""Pre-trains the denoiser on random edits of the sitters, as the finished encoder sees them.

python scripts/image_control/train_denoiser.py sitters.pkl denoiser-1.safetensors --minutes 3
"""

import argparse
import math
import multiprocessing
import os
from pathlib import Path

import cv2
import numpy as np
import torch
from random_edits import Recipe, face_edit, hair_edit
from random_textures import random_footprint, texture
from safetensors.torch import save_file
from sitters import Sitter, held_out, load_sitters
from torch import Tensor

from dmf_core.charts import place_chart
from dmf_core.face import Face
from dmf_core.frame import ArrayFrame, remap
from dmf_core.interfaces import View
from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.image_control.condition import (
    CELL,
    Condition,
    Person,
    Place,
    coarseness,
    person_in,
    place_of,
)
from dmf_plugins.image_control.denoiser import TOKEN_WIDTH, Denoiser
from dmf_plugins.image_control.encoder import encode
from dmf_plugins.image_control.window import Window
from dmf_plugins.looks.charts import CHARTS, texture_chart
from dmf_plugins.looks.training.noising import denoising_cost, random_gain, random_sigmas
from dmf_plugins.shared.portraits import Portrait

RATE = 2e-3
WITHOUT_TOKEN, WITHOUT_SOURCE = 0.15, 0.1
TEXTURE_CELLS = 40


def seen(sitter: Sitter) -> list[list[np.ndarray]]:
    """In the hair's chart and the face's: the `Person`, and the teacher's hair."""
    frame, face, rows = ArrayFrame(sitter.pixels), Face(sitter.mesh), []
    window, light = Window.of(frame, face), Portrait("", sitter.pixels, face).light
    encoding = encode(window)
    for spec in (CHARTS["hair"], CHARTS["face"]):
        chart = place_chart(spec, face)
        person = person_in(View(chart.source(frame), light, (0, 0, 0), 0, chart=chart), window, encoding)
        hair = (
            remap(cv2.blur(sitter.labels["hair"], (3, 3)), chart.frame_points(CELL * coarseness(spec))) / 255
        )
        rows.append(
            [part.numpy().astype(np.float16) for part in person] + [hair[None, None].astype(np.float16)]
        )
    return rows


class Task:
    def __init__(self, rows: list, batch: int, device: torch.device) -> None:
        def stacked(chart: int) -> tuple[Person, Tensor]:
            parts = zip(*(row[chart] for row in rows), strict=True)
            *person, hair = (torch.from_numpy(np.concatenate(part)).to(device) for part in parts)
            return Person(*person), hair

        self.heads, self.faces, self.batch, self.device = stacked(0), stacked(1), batch, device
        specs = CHARTS | {"texture": texture_chart((-0.7, -0.6, 0.7, 1.0), 280)}
        self.places = {name: Place(*(t.to(device) for t in place_of(spec))) for name, spec in specs.items()}

    def loss(self, model: Denoiser) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            kinds = [
                self._smooth(self.heads, hair_edit),
                self._smooth(self.faces, face_edit),
                self._texture(),
            ]
        costs = []
        for clean, sigma, condition, token in kinds:
            drawn = model(clean + sigma.view(-1, 1, 1, 1) * torch.randn_like(clean), sigma, condition, token)
            # The root keeps strong edits, and those that no token tells, from drowning faint ones.
            costs.append((denoising_cost(drawn, clean, sigma).mean((1, 2, 3)) + 0.02).sqrt().mean())
        self.costs = torch.stack(costs).detach()
        return costs[0] + 2 * costs[1] + 8 * costs[2]

    def _chance(self, share: float, count: int) -> Tensor:
        return (torch.rand(count, 1, device=self.device) < share).float()

    def _people(self, people: Person, count: int) -> tuple[Person, Tensor, Tensor]:
        rows = torch.randint(len(people.pixels), (count,), device=self.device)
        token = 2 * torch.rand(count, TOKEN_WIDTH, device=self.device) - 1
        return people.rows(rows).relit(random_gain(count, self.device)), rows, token

    def _example(self, clean, person, place, footprint, token, used, pixels: int, pure_share: float) -> tuple:
        count = len(clean)
        asked, source = (1 - self._chance(share, count) for share in (WITHOUT_TOKEN, WITHOUT_SOURCE))
        condition = Condition.of(person, place, footprint, torch.cat([asked, source, source * pixels], 1))
        token = token * asked * (torch.arange(TOKEN_WIDTH, device=self.device) < used)
        return clean, random_sigmas(count, pure_share, self.device), condition, token

    def _smooth(self, sitters: tuple[Person, Tensor], edit) -> tuple:
        person, rows, token = self._people(sitters[0], self.batch)
        hair, recipe, place = sitters[1][rows].float(), Recipe(token), self.places["face"]
        if edit is hair_edit:
            hair_place, other = self.places["hair"], self.places["person"]
            place = Place(
                hair_place.planes,
                torch.lerp(hair_place.scalars, other.scalars, self._chance(0.25, len(rows))),
            )
        clean = edit(recipe, person, place, hair)
        return self._example(clean, person, place, torch.ones_like(hair), token, recipe.used, 1, 0.55)

    def _texture(self) -> tuple:
        """On random crops of the face template, without the person's pixels."""
        count, whole = 3 * self.batch, self.places["texture"]
        person, _, token = self._people(self.heads[0], count)
        blank = torch.zeros(count, 1, TEXTURE_CELLS, TEXTURE_CELLS, device=self.device)
        person = person._replace(
            pixels=blank.expand(-1, 3, -1, -1), encoding=blank.expand(-1, person.encoding.shape[1], -1, -1)
        )
        rows, columns = (
            torch.randint(side - TEXTURE_CELLS, (count, 1), device=self.device)
            + torch.arange(TEXTURE_CELLS, device=self.device)
            for side in whole.planes.shape[2:]
        )
        planes = whole.planes[0][:, rows[:, :, None], columns[:, None]].transpose(0, 1)
        density = math.log(1.6) * (2 * torch.rand(count, 1, device=self.device) - 1.4)
        place = Place(
            planes, torch.cat([whole.scalars[:, :3].expand(count, -1), whole.scalars[:, 3:] + density], 1)
        )
        footprint, recipe = random_footprint(blank), Recipe(token)
        clean = texture(recipe, person, footprint)
        return self._example(clean, person, place, footprint, token, recipe.used, 0, 0.08)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sitters", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument(
        "--batch", type=int, default=32, help="heads; as many faces, three times the textures"
    )
    options = parser.parse_args()
    sitters = [sitter for sitter in load_sitters(options.sitters) if not held_out(sitter)]
    with multiprocessing.Pool(len(os.sched_getaffinity(0)), torch.set_num_threads, (1,)) as pool:
        rows = pool.map(seen, sitters, 8)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    task = Task(rows, options.batch, device := training_device())
    model, shown = Denoiser().to(device), set()

    def progress(_: str, share: float) -> None:
        if (tenth := int(10 * share)) not in shown:
            shown.add(tenth)
            print(f"{share:.0%}: hair, face, texture {task.costs.cpu().numpy().round(4)}")

    checkpoint = options.output.with_suffix(".checkpoint")
    steps = fit(model, lambda: task.loss(model), RATE, Budget(options.minutes), checkpoint, progress)
    save_file(
        {name: value.half().contiguous().cpu() for name, value in model.state_dict().items()}, options.output
    )
    checkpoint.unlink()
    print(f"{steps} steps on {len(sitters)} sitters")


if __name__ == "__main__":
    main()
