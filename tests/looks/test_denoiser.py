import importlib

import pytest
import torch
from samples import ROOT

from dmf_core.effects.effect import file_sha256
from dmf_plugins.authoring.faces import varied_portraits
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.image_control.condition import Condition, Person, place_of
from dmf_plugins.image_control.denoiser import load_denoiser
from dmf_plugins.image_control.latent import TOKEN_WIDTH, WEIGHTS
from dmf_plugins.image_control.names import BASE_ID
from dmf_plugins.looks.charts import CHARTS
from dmf_plugins.looks.training.examples import placed
from dmf_plugins.shared.look_base import LOOK_BASE_ID


def test_the_released_weights_never_change():
    assert (
        LOOK_BASE_ID == BASE_ID
        and file_sha256(WEIGHTS) == "13b662b9a739253c07441bb7694e61675cc77d720571e407f1701d47155454ff"
    )


@pytest.mark.parametrize("region", ["hair", "face"])
def test_the_source_and_the_token_each_lower_the_denoising_error(region, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "image_control")
    edits = importlib.import_module("random_edits")
    people = [
        placed(Pair(portrait, portrait.pixels), CHARTS[region])[1] for portrait in varied_portraits(3, 0)
    ]
    person, place = Person(*map(torch.cat, zip(*people * 3, strict=True))), place_of(CHARTS[region])
    torch.manual_seed(0)
    token, hair = 2 * torch.rand(9, TOKEN_WIDTH) - 1, person.matte("hair")
    clean = getattr(edits, f"{region}_edit")(recipe := edits.Recipe(token), person, place)
    noise, model = torch.randn_like(clean), load_denoiser()

    def error(asked, sees, sigma=1.0):
        condition = Condition.of(
            person, place, torch.ones_like(hair), torch.tensor([[asked, sees, sees]] * 9)
        )
        drawn = model(clean + sigma * noise, torch.full([9], sigma), condition, recipe.token * asked)
        return (drawn - clean).square().mean()

    assert error(1.0, 1.0) < 0.8 * min(error(1.0, 0.0), error(0.0, 1.0))
    if region == "hair":  # the terms of Eq. 3 in the last steps; earlier, and on a face, they are about level
        assert error(0.0, 1.0, 0.1) < error(0.0, 0.0, 0.1)
