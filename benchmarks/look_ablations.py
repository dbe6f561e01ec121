"""Takes each part of a look's model away in turn, on the pairs and photos of looks.py.

python benchmarks/look_ablations.py ../shared/data WORK_FOLDER [hair skin freckles stubble] --steps 150
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from look_samples import TEXTURES, groups, measured, write_pairs
from looks import arguments

from dmf_core import Sampling
from dmf_plugins.authoring.training_data import CreatorData
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.image_control.denoiser import Denoiser, load_denoiser
from dmf_plugins.looks.charts import CHARTS
from dmf_plugins.looks.drawing import painted
from dmf_plugins.looks.painter import LookPainter
from dmf_plugins.looks.training.adapter import train_adapter
from dmf_plugins.looks.training.textures import fitted_texture_chart
from dmf_plugins.looks.training.trainer import Edit, Plan
from dmf_plugins.shared.portraits import Portrait

PHOTOS, TEXTURE_PHOTOS = 12, 4
SAMPLINGS = {
    "default": Sampling(),
    "one step": Sampling(1),
    "the paper's settings": Sampling.preset("paper"),
}


def quiet(*_):
    pass


def painter_for(pairs, plan, budget, base, sees=True):
    objective = Edit(pairs).objective(plan, quiet)
    objective.senses *= sees
    with TemporaryDirectory() as scratch:
        adapter = train_adapter(base, objective, 1, budget, Path(scratch, "checkpoint.pt"), quiet)[0]
    return LookPainter(adapter, plan.chart, base={name: t.numpy() for name, t in base.state_dict().items()})


def report(name, label, tests, painter, sampling):
    seconds = []

    def draw(subject):
        started = time.process_time()
        picture = painted(Portrait(subject.name, subject.photo, subject.face), painter, sampling)
        seconds.append(time.process_time() - started)
        return picture

    print(f"  {label}: {measured(name, tests, draw)}; {sum(seconds) / len(seconds):.2f} s a photo")


def main():
    options = arguments(__doc__)
    budget, shared = Budget(options.minutes, options.steps), load_denoiser()
    torch.manual_seed(0)
    untrained = Denoiser().requires_grad_(False)
    for name in options.edits:
        print(name)
        folder = write_pairs(options.data, name, options.pairs, options.work / f"{name}-{options.pairs}")
        pairs, tests = CreatorData(folder, folder).pairs, groups(options.data, name)["photos"]
        is_texture = name in TEXTURES
        tests = tests[: TEXTURE_PHOTOS if is_texture else PHOTOS]
        chart = fitted_texture_chart(pairs) if is_texture else CHARTS["hair" if name == "hair" else "face"]
        plan = Plan(chart, is_texture)
        whole = painter_for(pairs, plan, budget, shared)
        for label, sampling in SAMPLINGS.items():
            report(name, label, tests, whole, sampling)
        report(name, "random weights", tests, painter_for(pairs, plan, budget, untrained), Sampling())
        report(name, "without the source", tests, painter_for(pairs, plan, budget, shared, False), Sampling())


if __name__ == "__main__":
    main()
