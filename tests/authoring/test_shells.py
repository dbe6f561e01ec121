"""A pack's shell, from the renderer to a stored effect."""

import math
import tomllib

import msgspec
import numpy as np
import pytest
import tomlkit
import torch
import trimesh
from authoring.packs import ME, renderer, square

from dmf_core import DmfError
from dmf_core.charts import place_atlas, place_chart
from dmf_core.compositing import composite
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import ArrayFrame
from dmf_core.light import SIDE
from dmf_plugins.authoring.fitting import fit_chart
from dmf_plugins.authoring.lighting import lit_layers
from dmf_plugins.authoring.project import chart_table
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.scoring import psnr_inside
from dmf_plugins.compact.training.examples import render_examples

BALL = {
    "file": "ball.glb",
    "at": "between-eyes",
    "offset": [0, -0.3, -0.3],
    "width": 0.3,
    "colour": "#2040ff",
}
SMALL = {"size": [64, 64], "box": [-0.5, -0.4, 0.5, 0.8]}
LINE = [[-0.2, 0, 0], [-0.1, 0, -0.1], [0.1, 0, -0.1], [0.2, 0, 0]]
ROWS = [[1, 0, -0.5, -0.3], [1, 0, -0.1, -0.3]]


def fitted(assets, line=LINE, rows=ROWS, **tables):
    trimesh.creation.icosphere(2).export(assets / "ball.glb")
    chart = SMALL | {"shell": {"line": line, "rows": rows}}
    drawer = renderer(assets, model=[BALL], chart=chart, **tables)
    return drawer, fit_chart(drawer)


def psnr_of_its_layer(drawer, spec):
    chart, frame = place_chart(spec, ME.face), ArrayFrame(ME.pixels.copy())
    unlit = drawer.in_chart(chart, Shot(side=ME.light[SIDE].item()), ME.pixels, ME.skin)
    layer = lit_layers(torch.from_numpy(unlit).permute(2, 0, 1)[None], torch.from_numpy(ME.light)[None])
    composite(frame, place_atlas(spec, ME.face), layer[0].permute(1, 2, 0).contiguous().numpy())
    return psnr_inside([(ME.pixels, drawer.on_photo(ME, Shot(fineness=2)), frame.pixels)])


def test_a_layer_on_a_shell_composites_to_the_renderers_picture(tmp_path):
    assert psnr_of_its_layer(*fitted(tmp_path)) > 32


def test_a_model_gets_a_shell_that_clings_to_it_and_shows_all_of_it(tmp_path):
    trimesh.creation.icosphere(2).export(tmp_path / "ball.glb")
    drawer = renderer(tmp_path, model=[BALL], chart=SMALL, symmetric=True)
    spec = fit_chart(drawer)
    grid = np.array(spec.shell.grid)
    heights = np.linalg.norm(grid - BALL["offset"], axis=2) - BALL["width"] / 2
    assert heights.min() > -0.01 and np.median(heights) < 0.02
    assert grid[:, ::-1] * (-1, 1, 1) == pytest.approx(grid, abs=0.002)
    assert (grid[..., 2] < BALL["offset"][2]).mean() > 0.6  # the front has most of the chart
    assert psnr_of_its_layer(drawer, spec) > 32
    assert msgspec.convert(tomllib.loads(tomlkit.dumps(chart_table(spec))), ChartSpec) == spec


@pytest.mark.parametrize(
    ("model", "chart"), [({}, {"fit_shell": False}), ({"offset": [0, 0, 0.5]}, {}), ({"width": 0.05}, {})]
)
def test_a_model_stays_flat_if_asked_or_hidden_or_tiny(tmp_path, model, chart):
    trimesh.creation.icosphere(2).export(tmp_path / "ball.glb")
    assert fit_chart(renderer(tmp_path, model=[BALL | model], chart=SMALL | chart)).shell is None


def test_a_mirror_image_hides_the_other_side(tmp_path):
    drawer, spec = fitted(tmp_path, symmetric=True)
    examples = render_examples(drawer, spec, [ME], 2, math.inf, lambda *_: None)
    left_over_right = examples.seen[..., :32].float().sum((1, 2, 3)) - examples.seen[..., 32:].float().sum(
        (1, 2, 3)
    )
    assert (left_over_right.sign() == -examples.angles[:, 0].sign()).all()


@pytest.mark.parametrize("mistake", [{"line": LINE[::-1]}, {"rows": ROWS[::-1]}, {"line": LINE[:2]}])
def test_a_shell_that_misses_its_model_is_refused(tmp_path, mistake):
    with pytest.raises(DmfError, match="does not cover"):
        fitted(tmp_path, **mistake)


def test_a_shell_carries_no_pictures(tmp_path):
    with pytest.raises(DmfError, match=r"only \[\[model\]\]"):
        fitted(tmp_path, sticker=[{"file": square(tmp_path / "a.png"), "at": "chin", "width": 0.2}])
