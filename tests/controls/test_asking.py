import json
import tomllib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FIRE, ROOT, quick, run_dmf

from dmf_core import Controls, DmfError
from dmf_core.effects.choice import choose, choose_among
from dmf_core.effects.effect import load_effect
from dmf_core.effects.manifest import ColourSpec

OURS = {path.parent.name: load_effect(path.parent) for path in ROOT.glob("effects/*/pyproject.toml")}
ANY_COLOUR = "green-bow burning-fire sweet-makeup black-full-frame-glasses half-frame-glasses hair-colour"


def one(reference, prompt=None):
    [choice] = choose([f"{ROOT}/effects/{reference}"], prompt)
    return choice


def test_each_face_has_its_own_controls():
    first, second = choose([f"{FIRE}@1:colour=blue", f"{FIRE}@2: Color=Hot Pink, size=1.5,y=-.1,from=2,to=3"])
    assert (first.face, first.variant, first.controls) == (1, "blue", Controls())
    assert (second.face, second.controls) == (2, Controls("#ff69b4", 1.5, y=-0.1, start=2, end=3))


def test_a_colon_may_be_part_of_a_folder(tmp_path):
    (folder := tmp_path / "fire:v2").symlink_to(FIRE)
    assert [each.controls.size for each in choose([folder, f"{folder}@1:size=2"])] == [1, 2]


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        ("fat-face:colour=red", "no control 'colour'. It has: strength, from, to"),
        ("sweet-makeup:size=2", "no control 'size'. It has: colour, strength"),
        ("green-bow:colour=gren", "Did you mean green"),
        ("green-bow:size=0", "from 0.2 to 3"),
        ("green-bow:x=nan", "face widths"),
        ("green-bow:from=3,to=3", "must come after"),
        ("green-bow:blue", "KEY=VALUE"),
        ("green-bow:colour=red,color=blue", "once"),
    ],
)
def test_a_wrong_control_is_refused(reference, reason):
    with pytest.raises(DmfError, match=reason):
        one(reference)


@quick
@given(st.text("sizextolur=,:@#0123.-e \n", max_size=12), st.sampled_from(["", "size=", "colour=", "to="]))
def test_any_controls_are_read_or_refused_in_one_line(text, start):
    try:
        assert one(f"green-bow:{start}{text}").controls.end > 0
    except DmfError as error:
        assert "\n" not in str(error)


PROMPTS = {
    "purple fire": [Controls("#800080")],
    "#FF7F50 lipstick": [Controls("#ff7f50")],
    "hot pink hair": [Controls("#ff69b4")],
    "a dark teal bow": [Controls("#004646")],
    "black full-frame glasses": [Controls()],
    "a much bigger hat": [Controls(size=1.56)],
    "make the hat a bit smaller": [Controls(size=0.89)],
    "a tiny gold bow and bigger fire": [Controls("#ffd700", 0.6), Controls(size=1.25)],
    "a big man in a purple shirt with the burning fire effect": [Controls()],
}


def test_prompts_ask_for_colours_and_sizes():
    chosen = {prompt: choose_among(OURS, prompt) for prompt in PROMPTS}
    assert {prompt: [each.controls for each in choices] for prompt, choices in chosen.items()} == PROMPTS
    assert not any(choices[0].ignored for choices in chosen.values())
    assert one("green-bow:colour=red", "bigger, in navy").controls == Controls(size=1.25)


def test_the_listing_tells_which_controls_an_effect_has(capfd):
    listed = {
        each["name"]: each["controls"] for each in json.loads(run_dmf(capfd, "effects", "list", "--json")[1])
    }
    assert all(listed[name]["colour"]["any"] for name in ANY_COLOUR.split())
    assert list(listed["fat-face"]) == ["strength", "from", "to"]
    assert "colour (any), size, x, y, rotate" in run_dmf(capfd, "effects", "show", FIRE)[1]


def test_a_manifest_recolours_what_its_pack_says():
    for path in ROOT.glob("effects/*/assets/pack.toml"):
        lists = (value for value in tomllib.loads(path.read_text()).values() if isinstance(value, list))
        stated = [part["recolour"] for parts in lists for part in parts if "recolour" in part]
        assert {*OURS[path.parents[1].name].manifest.colours} >= {*msgspec.convert(stated, list[ColourSpec])}
