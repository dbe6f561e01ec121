import shutil

import numpy as np
import pytest
from samples import EFFECTS, ROOT, altered_effect, run_dmf

from dmf_core import DmfError
from dmf_plugins.authoring import scorer
from dmf_plugins.authoring.project import Project
from dmf_plugins.authoring.scoring import Trial
from dmf_plugins.publishing.quality import check_learning

WHISKERS = ROOT / "examples" / "dmf-effect-whiskers"


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(scorer, "SCORED_FACES", 1)
    monkeypatch.setattr(scorer, "FEW_FACES", 1)


@pytest.mark.parametrize("project", [*EFFECTS, WHISKERS], ids=lambda path: path.name)
def test_our_effects_have_learnt(project):
    check_learning(Project(project), (notes := []).append)
    assert notes[0].startswith("compact: Score:")


def test_a_blob_without_a_recorded_score_is_measured_and_refused(tmp_path, capfd):
    def unlearn(tensors):
        for name in (name for name in tensors if "lora_B" in name):
            tensors[name] *= 0.2

    project = shutil.copytree(WHISKERS, tmp_path / "project")
    shutil.copytree(
        altered_effect(WHISKERS, tmp_path, unlearn), project / "dmf_effect_whiskers", dirs_exist_ok=True
    )
    with pytest.raises(DmfError, match=r"failed to learn the effect: 1\d\.\d dB"):
        check_learning(Project(project), print)
    assert "failed to learn" in run_dmf(capfd, "effects", "score", project)[1]
    shutil.rmtree(project / "assets")
    assert run_dmf(capfd, "effects", "check", project)[0] == 1  # by the score that is now recorded


def test_art_that_did_not_teach_the_adapter_does_not_judge_it(tmp_path):
    """Release 0.3.0 left the starter's art in a project that learnt from pairs."""
    project = shutil.copytree(WHISKERS, tmp_path / "project")
    shutil.copytree(ROOT / "dmf_plugins" / "authoring" / "starter", project / "assets", dirs_exist_ok=True)
    check_learning(Project(project), (notes := []).append)
    assert "Not scored" in notes[0] and "--pairs" in notes[0]


@pytest.mark.parametrize("levels", [4, 12, 120])
def test_drawing_nothing_fails_however_faint_the_effect(levels):
    photo = np.full((8, 8, 3), 100, np.uint8)
    wanted, nearly = photo + levels, photo + levels * 3 // 4

    def score(drawn):
        return scorer.score_of([Trial(None, photo, wanted, drawn)], "")

    assert score(photo).failed and not score(nearly).poor and not score(wanted).poor
