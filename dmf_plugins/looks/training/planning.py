"""Decides whether pairs show a fixed layer or a look, and where and in how many steps a look is drawn."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from dmf_core import DmfError, Sampling
from dmf_core.frame import Pixels, Rect
from dmf_plugins.authoring.pair_alignment import face_area
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.pairs import learn_from_pairs, with_filter
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.reproduction import (
    change_of,
    energy_beyond_noise,
    energy_of,
    noise_in,
    reproduced,
    specks_in,
)
from dmf_plugins.authoring.scoring import Trial
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.looks.charts import CHARTS
from dmf_plugins.looks.drawing import painted
from dmf_plugins.looks.painter import LookPainter
from dmf_plugins.looks.training.textures import fitted_texture_chart
from dmf_plugins.looks.training.trainer import Edit, Plan, train_look
from dmf_plugins.mattes.segmenter import with_mattes
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.stages import Notify, StageProgress

TRIED_PAIRS, TRIAL_STEPS = 9, 80
MOST = 0.8  # of the change must lie in a look's region; and a fixed layer that reproduces as much will do
NEW_SPECKS, SHARED_SPECKS = (
    0.08,
    0.2,
)  # a texture adds this share of its change as specks; less of those are shared
WORTH_A_WORD = 0.12  # of the change, left out


def plan_for(edit: Edit, progress: StageProgress, notify: Notify) -> Plan | None:
    """None if one fixed layer serves better. Both are tried on pairs that they have not seen."""
    progress("Choosing the model", 0)
    first = next(iter(edit.variants), None)
    own = [pair._replace(variant=None) for pair in edit.pairs if pair.variant == first][:TRIED_PAIRS]
    pairs = with_filter(own, edit.lut)
    shares = dict(zip(CHARTS, np.mean(list(map(_shares, pairs)), 0), strict=True))
    if not (region := next((region for region in CHARTS if shares[region] >= MOST), None)):
        return None
    known, unseen = pairs[(count := max(1, len(pairs) // 3)) :], pairs[:count]

    def trials(draw: Callable[[Portrait], Pixels]) -> list[Trial]:
        return [Trial(pair.before, pair.before.pixels, pair.after, draw(pair.before)) for pair in unseen]

    fixed = trials(_fixed_layer(known, progress))
    # A fixed layer can copy a dye on heads that are alike, and would then fit no other hair.
    if reproduced(fixed) >= MOST and region != "hair":
        return None
    if region == "face" and _new_specks(pairs) > NEW_SPECKS and reproduced(fixed, specks_in) < SHARED_SPECKS:
        plan = Plan(fitted_texture_chart(with_filter(edit.pairs, edit.lut)), is_texture=True)
        notify(f"From {len(edit.pairs)} pairs: marks that differ from face to face, drawn in several steps.")
    elif reproduced(trials(_brief_look(known, plan := Plan(CHARTS[region]), progress))) > reproduced(fixed):
        notify(f"From {len(edit.pairs)} pairs: a look of the {region}, drawn in one step.")
    else:
        return None
    if (rest := 1 - shares[region]) > WORTH_A_WORD:
        notify(
            f"{rest:.0%} of the change lies beyond the {region} and is not learnt. Make that a second effect."
        )
    return plan


def _shares(pair: Pair) -> list[float]:
    """How much of the change lies in each region, or close by."""
    face, shape = with_mattes(pair.before.frame, pair.before.face), pair.after.shape
    assert face.mattes
    energy = energy_beyond_noise(pair.before.pixels, pair.after, face)
    nearby, whole = np.ones((2 * round(0.08 * face.pose.scale) + 1,) * 2, np.uint8), Rect(0, 0, *shape[1::-1])
    hair, person = (cv2.dilate(face.mattes.over(name, whole), nearby) > 0.3 for name in ("hair", "person"))
    areas = {"hair": hair, "face": face_area(face, shape, 0.2), "person": person}
    return [float(energy[areas[region]].sum() / (energy.sum() + 1e-9)) for region in CHARTS]


def _new_specks(pairs: Sequence[Pair]) -> float:
    """The fine detail that the afters have and the befores lack, as a share of the whole change."""
    added = whole = 1e-9
    for before, after, _ in pairs:
        face, change = before.face, change_of(before.pixels, after)
        area = face_area(face, after.shape)
        old, new = (specks_in(pixels, face) for pixels in (before.pixels, after))
        fresh = energy_of(new, face) - energy_of(old, face) - noise_in(new - old, face)
        changed = area & (energy_beyond_noise(before.pixels, after, face) > 0)
        added += fresh[changed].sum() / face.pose.scale**2
        whole += energy_of(change, face)[changed].sum() / face.pose.scale**2
    return float(added / whole)


def _fixed_layer(pairs: Sequence[Pair], progress: StageProgress) -> Callable[[Portrait], Pixels]:
    try:
        renderer = learn_from_pairs(pairs, progress, lambda _: None)[0]
    except DmfError:  # they share nothing
        return lambda portrait: portrait.pixels
    return lambda portrait: renderer.on_photo(portrait, Shot())


def _brief_look(pairs: Sequence[Pair], plan: Plan, progress: StageProgress) -> Callable[[Portrait], Pixels]:
    with TemporaryDirectory() as scratch:
        budget, checkpoint = Budget(0, TRIAL_STEPS), Path(scratch, "trial.pt")
        adapter = train_look(
            Edit(pairs), plan, budget, checkpoint, lambda _, done: progress("Choosing the model", done)
        )[0]
    painter = LookPainter(adapter, plan.chart)
    return lambda portrait: painted(portrait, painter, Sampling())
