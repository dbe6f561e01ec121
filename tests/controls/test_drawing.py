from dataclasses import replace

import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import GLASSES, ROOT, changed, photo, quick

from dmf_core import Editor, Settings
from dmf_core.effects.manifest import ChartSpec, ColourSpec
from dmf_core.light import LUMA, NEUTRAL
from dmf_plugins.controls.recolouring import recoloured
from dmf_plugins.shared.colour_names import rgb_of

BOW, MAKEUP = ROOT / "effects" / "green-bow", ROOT / "effects" / "sweet-makeup"
CHART = ChartSpec("plane", (-1, -1, 1, 1), (32, 32))


def alpha_of(effect):
    editor = Editor(effect, settings=Settings(finishers=(), occluder="none"))
    return editor.apply_image(photo(), overlay=True)[..., 3] > 200


def test_size_place_and_turn_follow_the_numbers():
    plain, bigger, moved, turned = (
        cv2.moments(alpha_of(f"{BOW}{controls}").view(np.uint8))
        for controls in ("", ":size=1.5", ":x=-0.3,y=0.2", ":rotate=90")
    )

    def offset(moments):
        return [moments[key] / moments["m00"] - plain[key] / plain["m00"] for key in ("m10", "m01")]

    assert bigger["m00"] / plain["m00"] == pytest.approx(2.25, rel=0.1)
    assert offset(bigger) == pytest.approx((0, 0), abs=3) and offset(turned) == pytest.approx((0, 0), abs=5)
    assert offset(moved) == pytest.approx((-27, 18), abs=5)
    assert turned["mu02"] == pytest.approx(plain["mu20"], rel=0.1)


@pytest.mark.parametrize("effect", [GLASSES, ROOT / "effects" / "man-beard"], ids=["prop", "filter"])
def test_a_range_fades_and_leaves_the_rest_of_the_clip_exact(effect):
    clip = np.array([photo()] * 13)
    result = Editor(f"{effect}:from=0.2,to=1").apply_batch(clip, fps=10)
    amounts = np.abs(result.astype(int) - clip).sum((1, 2, 3))
    assert amounts / amounts[6] == pytest.approx([0, 0, 0, 0.5, *[1] * 5, 0.5, 0, 0, 0], abs=0.12)
    assert not amounts[:3].any() and not amounts[10:].any()


def test_two_uses_of_an_effect_on_one_face_stay_apart():
    red, blue = (f"{BOW}:colour={colour},x={x}" for colour, x in (("red", -0.8), ("blue", 0)))
    both, alone = (Editor(each).apply_batch(np.array([photo()] * 2))[1] for each in ([red, blue], blue))
    assert not changed(both, alone, 2)[:, 128:].any() and changed(both, alone, 40).any()


@pytest.mark.parametrize("colour", ["black", "white", "#2050e0"])
def test_a_lipstick_changes_the_lips_alone_and_keeps_their_shading(colour):
    source = photo(zoom=1.8, shift=(0, -110))
    usual, result = (Editor(f"{MAKEUP}{each}").apply_image(source) for each in ("", f":colour={colour}"))
    lips = changed(usual, result, 8)
    assert 200 < lips.sum() < 0.5 * changed(source, usual, 4).sum()
    assert np.ptp(np.nonzero(lips)[0]) < 45
    inside = cv2.erode(lips.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    assert np.corrcoef(source[inside] @ LUMA, result[inside] @ LUMA)[0, 1] > 0.5
    red, _, blue = np.median(result[inside], 0)
    assert {"black": red < 50, "white": blue > 140}.get(colour, blue > 2 * red)


def test_paint_may_take_the_colour_of_the_hair():
    [choice] = Editor(BOW).choices
    manifest = choice.effect.manifest
    manifest = msgspec.structs.replace(manifest, colour=ColourSpec(manifest.colour.art, default="hair"))
    editor = Editor.of([replace(choice, effect=replace(choice.effect, manifest=manifest))])
    natural, dyed = photo(), Editor(f"{ROOT}/effects/hair-colour:colour=blue").apply_image(photo())
    for source, is_blue in ((natural, False), (dyed, True)):
        rgba = editor.apply_image(source, overlay=True)
        red, green, blue, _ = np.median(rgba[rgba[..., 3] == 255], 0)
        assert blue > green > red if is_blue else red > green > blue


@quick
@given(st.tuples(*[st.floats(0, 1, width=32)] * 3))
def test_any_colour_keeps_shading_highlights_and_other_materials(rgb):
    art, layer = rgb_of("#802010"), np.zeros((32, 32, 9), np.float32)
    shades = np.array([0.4 * art, art, art + 0.1 * (1 - art), (1, 1, 0.6)])
    layer[..., :3], layer[..., 3], layer[..., 4:7] = shades.repeat(8, 0), 1, -0.2
    result = recoloured(layer, CHART, ColourSpec("#802010", tolerance=0.4), np.float32(rgb), NEUTRAL)
    shadow, middle, highlight = result[16, [3, 11, 19], :3]
    assert (shadow @ LUMA < 0.7 * middle @ LUMA) and (highlight > middle + 0.01).all()
    assert middle - middle.min() == pytest.approx(np.subtract(rgb, min(rgb)), abs=0.15)
    assert np.array_equal(result[:, 28:], layer[:, 28:]) and np.array_equal(result[..., 3:], layer[..., 3:])
