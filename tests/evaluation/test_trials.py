import pytest
from samples import GLASSES, photo

from dmf_core import Editor, Settings
from dmf_plugins.evaluation.trials import shimmer, slip


@pytest.fixture(scope="module")
def editor():
    return Editor(GLASSES)


def test_the_effect_stands_still_in_sensor_noise_thanks_to_the_stabilizers(editor):
    unsmoothed = Editor(GLASSES, settings=Settings(stabilizers=()))
    assert shimmer(editor, photo(), frames=30) <= 1.5 < shimmer(unsmoothed, photo(), frames=30)


@pytest.mark.parametrize("fps", [12, 30])
def test_the_effect_keeps_up_with_a_fast_head(editor, fps):
    assert slip(editor, photo(), seconds=0.8, fps=fps) < 0.01


def test_slip_measures_a_known_offset():
    class Drifting:
        """Paints a frame that is two pixels off from the second picture on."""

        def apply_frames(self, frames):
            for index, (_, picture) in enumerate(frames):
                edit, x = picture.copy(), 90 + 2 * (index > 0)
                edit[120:150, x : x + 80] ^= 128
                yield edit

    assert slip(Drifting(), photo(), seconds=2e-4, fps=10_000) == pytest.approx(2 / 91, abs=0.002)
