"""What an adapter is taught, and what it is told to ignore."""

import math

import numpy as np
import pytest
from authoring.packs import ME, renderer, square
from PIL import Image
from samples import mannequin

from dmf_core import DmfError
from dmf_core.charts import place_chart
from dmf_plugins.authoring.fitting import fit_chart
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.compact.conditioning import ConditioningMask
from dmf_plugins.compact.training.examples import render_examples

STICKER = {"file": "a.png", "at": "forehead", "width": 0.5, "facing": "camera"}


def examples_of(assets, views=2, **tables):
    square(assets / "a.png", (120, 120, 120, 255))
    drawer = renderer(assets, chart={"resolution": 64}, **tables)
    chart = fit_chart(drawer)
    return drawer, chart, render_examples(drawer, chart, [ME], views, math.inf, lambda *_: None)


@pytest.mark.parametrize(
    ("tables", "noticed"),
    [
        ({"makeup": [{"file": "a.png"}]}, set()),
        ({"makeup": [{"file": "a.png", "gloss": 1.0, "shading": 0.5}]}, {"source", "turn", "side"}),
        ({"sticker": [STICKER, {**STICKER, "at": "left-ear"}]}, {"turn"}),
        ({"sticker": [{**STICKER, "upright": 1.0}]}, set()),  # the chart bends instead
        ({"sticker": [{**STICKER, "upright": 1.0, "facing": "head"}]}, {"roll"}),
    ],
)
def test_an_adapter_notices_what_changes_its_layer(tmp_path, tables, noticed):
    mask = ConditioningMask(*examples_of(tmp_path, **tables)[2].mask.tolist())
    assert {name for name, used in mask._asdict().items() if used} == noticed


def test_a_mirror_image_is_the_view_from_the_other_side(tmp_path):
    ears = [{**STICKER, "at": "between-eyes", "offset": [x, 0, 0.4]} for x in (-0.5, 0.5)]
    drawer, chart, examples = examples_of(tmp_path, symmetric=True, sticker=ears)
    assert len(examples.layers) == 4
    for layer, angles in zip(examples.layers, examples.angles, strict=True):
        rendered = drawer.in_chart(place_chart(chart, mannequin(angles.tolist())), Shot(), ME.pixels, ME.skin)
        assert np.abs(rendered - layer.permute(1, 2, 0).numpy()).mean() < 0.002


def test_a_lopsided_pack_cannot_be_symmetric(tmp_path):
    with pytest.raises(DmfError, match="one side"):
        examples_of(tmp_path, symmetric=True, sticker=[{**STICKER, "at": "left-ear"}])


@pytest.mark.parametrize(("top", "expected"), [(0, True), (0.95, False)])
def test_lids_and_lips_are_followed_only_if_they_are_painted(tmp_path, top, expected):
    picture = Image.new("RGBA", (100, 100))
    picture.paste("red", (0, int(100 * top), 100, 100))
    picture.save(tmp_path / "paint.png")
    assert examples_of(tmp_path, makeup=[{"file": "paint.png"}])[1].lids_and_lips == expected
