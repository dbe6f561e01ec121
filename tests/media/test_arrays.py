import numpy as np
import pytest
import torch
from samples import FIRE, GLASSES, changed, photo

from dmf_core import DmfError, Editor


@pytest.fixture(scope="module")
def glasses():
    return Editor(GLASSES)


FORMS = {
    "float64": lambda rgb: rgb / 255,
    "uint16": lambda rgb: rgb * np.uint16(257),
    "ComfyUI": lambda rgb: torch.from_numpy(rgb)[None] / 255,
    "torch": lambda rgb: (torch.from_numpy(rgb).permute(2, 0, 1) / 255).half().requires_grad_(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_picture_comes_back_as_it_came(glasses, form):
    given, wanted = form(photo()), form(glasses.apply_image(photo()))
    result = glasses.apply_image(given)
    assert (type(result), result.dtype, result.shape) == (type(given), given.dtype, given.shape)
    # The tracker sees a deeper picture's thumbnail rounded otherwise, which moves the edges a little.
    assert abs(result * 1.0 - wanted).sum() < 0.03 * abs(given * 1.0 - wanted).sum()
    assert (result == given).sum() > 0.99 * (wanted == given).sum()


def test_a_batch_is_a_video_or_unrelated_pictures():
    fire, batch = Editor(FIRE), np.array([photo()] * 2)
    first, second = fire.apply_batch(batch, fps=5)
    assert changed(first, second, 30).sum() > 300
    assert np.array_equal(*fire.apply_image(batch))


def test_the_overlay_of_an_array(glasses):
    source = photo() / np.float32(255)
    [rgba] = glasses.apply_frames([(0, source)], overlay=True)
    result = source + rgba[..., 3:] * (rgba[..., :3] - source)
    assert abs(result - glasses.apply_image(source)).max() < 1.5 / 255 and 0 < rgba[..., 3].mean() < 0.1


@pytest.mark.parametrize(
    "array",
    [np.full((8, 8, 3), value) for value in (255.0, -1.0, np.nan, 1)]
    + [np.zeros((8, 8)), [[1], [1, 2]], None],
)
def test_other_arrays_are_refused(glasses, array):
    with pytest.raises(DmfError, match="Expected"):
        glasses.apply_image(array)
