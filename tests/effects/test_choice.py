from pathlib import Path

import pytest
from effects.toys import fuzz, write_package
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT

from dmf_core import DmfError
from dmf_core.effects.choice import choose, choose_among
from dmf_core.effects.effect import load_effect

EFFECTS = {
    "black-full-frame-glasses": {},
    "half-frame-glasses": {"prompts": ["a person wearing half-frame glasses"]},
    "white-straw-hat": {"summary": "A beige straw hat with a black band"},
    "green-bow": {"variants": ["green", "red", "blue"], "summary": "A satin bow in the hair"},
    "burning-fire": {
        "variants": ["orange", "blue", "green"],
        "prompts": ["a person with the burning fire effect", "a person with flames on the head"],
    },
    "sweet-makeup": {"variants": ["pink", "red", "plum"], "summary": "Lipstick on the lips, and eye shadow"},
    "creamy-facial-mask": {"token": "sks"},
    "man-beard": {},
    "fat-face": {},
}
PUBLISHER = """
from dmf_core.hooks import hookimpl
@hookimpl
def dmf_published_effects(): return ["cat-ears", "half-frame-glasses"]
"""


@pytest.fixture
def nine(site):
    site.add_plugin("publisher", PUBLISHER)
    for name, keys in EFFECTS.items():
        site.add_effect(name, **keys)


def chosen(prompt, *effects):
    return " ".join(":".join(filter(None, (c.effect.name, c.variant))) for c in choose(effects, prompt))


PROMPTS = {
    "a person wearing half-frame glasses": "half-frame-glasses",
    "A PERSON WEARING HALF FRAME GLASSES.": "half-frame-glasses",
    "halfframe_glasses": "half-frame-glasses",
    "half\N{NON-BREAKING HYPHEN}frame glasses": "half-frame-glasses",
    "full frame glasses": "black-full-frame-glasses",
    "black glasses": "black-full-frame-glasses",
    "a man in glasses wearing half-frame glasses": "half-frame-glasses",
    "a woman in a nice straw hat": "white-straw-hat",
    "a beige straw hat with a black band": "white-straw-hat",
    "a man with a beard": "man-beard",
    "a black man with a beard": "man-beard",
    "Sweet Make-Up": "sweet-makeup",
    "a photo of sks": "creamy-facial-mask",
    "a man with a fat face": "fat-face",
    "a person with blue flames on the head": "burning-fire:blue",
    "a person with the blue burning fire effect": "burning-fire:blue",
    "burning green fire": "burning-fire:green",
    "a person on fire": "burning-fire",
    "a red bow": "green-bow:red",
    "a green bow": "green-bow:green",
    "a girl with red bows": "green-bow:red",
    "a person with the red green bow effect": "green-bow:red",
    "green-bow in blue": "green-bow:blue",
    "make the bow blue please": "green-bow:blue",
    "a red satin bow": "green-bow:red",
    "sweet makeup with plum lips": "sweet-makeup:plum",
    "a woman with red lipstick and sweet makeup": "sweet-makeup:red",
    "a red bow and blue fire": "green-bow:red burning-fire:blue",
    "green fire, a blue bow": "burning-fire:green green-bow:blue",
    "burning fire and a green bow": "burning-fire green-bow:green",
    "a bow in red and fire in green": "green-bow:red burning-fire:green",
    "a beard and half-frame glasses": "man-beard half-frame-glasses",
    "straw hat half-frame glasses": "white-straw-hat half-frame-glasses",
    "a man in a red shirt with the burning fire effect": "burning-fire",
    "a man in blue with the burning fire effect": "burning-fire",
    "a man with burning fire, wearing red": "burning-fire",
    "burning fire on a man dressed in green": "burning-fire",
    "a black and white photo of a woman with red hair and blue eyes wearing a bow": "green-bow",
    "a woman whose hair is red, with a bow": "green-bow",
    "a bow on a woman near a red barn": "green-bow",
    "a man in a bow tie by a fire truck wearing a straw hat": "white-straw-hat",
    "a man with a smiling face wearing a straw hat": "white-straw-hat",
    "a straw hat without a beard": "white-straw-hat",
}
REFUSALS = {
    "glasses": "several effects.*black-full-frame-glasses or half-frame-glasses",
    "a red bow and glasses": "several effects",
    "a person with burnig fier": "no installed effect.*burning-fire",
    "make me fat": "Did you mean fat-face\\?",
    "a cowboy hat": "cowboy.*white-straw-hat",
    "a top hat and blue fire": "top.*white-straw-hat",
    "a person with cat ears": "dmf effects install cat-ears",
    "a red bow and cat ears": "dmf effects install cat-ears",
    "kitten ears": r"cat-ears \(dmf effects install cat-ears\)",
    "a person": "no installed effect. Installed: black-full",
    "purple burning fire": "burning-fire does not come in purple. It comes in: orange, blue, green",
    "a bow in yellow": "does not come in yellow",
    "a blue bow and red fire": "burning-fire does not come in red",
    "a blue straw hat": "does not come in blue. It has no variants",
    "a black straw hat": "does not come in black",
    "blue and green fire": "Choose one",
    "a man in a hat with the burning fire effect": "may describe the person",
    "fire " * 500: "limit",
    "#FF7F50 makeup": "sweet-makeup does not come in #ff7f50. It comes in: pink",
    "a bow in #f00": "does not come in #f00",
    "a bigger beard": "man-beard has no control 'size'",
    " ": "Give an effect",
}


def test_a_prompt_picks_effects_and_variants(nine):
    assert {prompt: chosen(prompt) for prompt in PROMPTS} == PROMPTS


def test_a_doubtful_prompt_is_refused_with_what_to_say_instead(nine):
    for prompt, reason in REFUSALS.items():
        with pytest.raises(DmfError, match=reason):
            chosen(prompt)


@pytest.mark.parametrize(
    ("prompt", "effects", "ignored"),
    [
        ("a red bow and a unicorn horn", [], ["unicorn horn"]),
        ("a big straw hat with feathers", [], ["big", "feathers"]),
        ("a glowing straw hat", [], ["glowing"]),
        ("a woman with bunny ears and a bow", [], ["bunny ears"]),
        ("a bow and blue hair", [], ["blue hair"]),
        ("a bow \N{UNICORN FACE} and a Béret", [], ["\N{UNICORN FACE}", "Béret"]),
        ("a hat", ["green-bow"], ["hat"]),
        ("a longer bow", ["green-bow"], ["longer"]),
        ("blue fire and a straw hat", ["burning-fire"], ["straw hat"]),
        ("a man in a red shirt with the burning fire effect", [], []),
        ("a man in a green shirt", ["burning-fire"], []),
        ("I'd like a nice red bow in her hair, please", [], []),
        ("sweet make-up with plum lips", [], []),
    ],
)
def test_what_is_not_understood_is_named(nine, prompt, effects, ignored):
    assert [list(choice.ignored) for choice in choose(effects, prompt)] == [ignored]
    assert not choose(effects, prompt, free=True)[0].ignored


def test_ordinary_words_give_or_suggest_our_effects():
    ours = {path.parent.name: load_effect(path.parent) for path in ROOT.glob("effects/*/pyproject.toml")}
    defaults = {prompt: name for name, effect in ours.items() for prompt in effect.manifest.prompts}
    for prompt, name in (defaults | {"flames": "burning-fire", "a sun hat": "white-straw-hat"}).items():
        assert [(c.effect.name, c.ignored) for c in choose_among(ours, prompt)] == [(name, ())]
    near = {"a ribbon": "green-bow", "face cream": "creamy-facial-mask", "chubby cheeks": "fat-face"}
    for prompt, name in (near | {"moustache": "man-beard", "eyeliner": "sweet-makeup"}).items():
        with pytest.raises(DmfError, match=rf"Did you mean {name}\?"):
            choose_among(ours, prompt)


def test_a_near_namesake_is_not_drawn_in_place_of_the_effect_asked_for(site):
    site.add_effect("black-full-frame-glasses")
    assert chosen("glasses") == "black-full-frame-glasses"
    with pytest.raises(DmfError, match="half"):
        chosen("half-frame glasses")
    site.add_plugin("publisher", PUBLISHER)
    assert chosen("glasses") == "black-full-frame-glasses"
    with pytest.raises(DmfError, match="dmf effects install half-frame-glasses"):
        chosen("half-frame glasses")


def test_a_prompt_that_names_a_broken_effect_gives_its_reason(site):
    site.add_effect("cat-ears", base="toy-0")
    with pytest.raises(DmfError, match="another release"):
        chosen("cat ears")


def test_a_colour_of_hair_is_asked_for_or_only_describes(nine, site):
    site.add_effect("hair-colour", variants=["pink", "red", "blue"])
    site.add_effect("soft-skin")
    wanted = {
        "a woman with red hair": "hair-colour:red",
        "make my hair blue": "hair-colour:blue",
        "hair color": "hair-colour",
        "blue hair colour": "hair-colour:blue",
        "a red bow and blue hair": "green-bow:red hair-colour:blue",
        "red hair, soft skin": "hair-colour:red soft-skin",
        "a woman with red hair and dark skin, wearing a bow": "green-bow",
    }
    assert {prompt: chosen(prompt) for prompt in PROMPTS | wanted} == PROMPTS | wanted
    assert chosen("blue", "hair-colour") == chosen("blue hair", "hair-colour") == "hair-colour:blue"
    with pytest.raises(DmfError, match="does not come in orange"):
        chosen("orange hair")


def test_variants_need_not_be_colours(site):
    site.add_effect("dog-nose", variants=["wet", "dark-red", "red"])
    prompts = ["a wet dog nose", "a dark red dog nose", "a red dog nose"]
    assert [chosen(prompt) for prompt in prompts] == ["dog-nose:wet", "dog-nose:dark-red", "dog-nose:red"]


def test_beside_named_effects_the_prompt_picks_only_variants(nine):
    assert chosen("blue", "burning-fire") == "burning-fire:blue"
    assert chosen("green flame", "burning-fire") == "burning-fire:green"
    assert chosen("blue fire and a straw hat", "burning-fire") == "burning-fire:blue"
    assert chosen("a man in a green shirt", "burning-fire") == "burning-fire"
    assert chosen("a red bow", "burning-fire", "green-bow") == "burning-fire green-bow:red"
    assert chosen("red", "man-beard", "green-bow") == "man-beard green-bow:red"
    with pytest.raises(DmfError, match="does not come in purple"):
        chosen("purple", "burning-fire")


def test_effects_are_names_or_folders_with_a_face(nine, tmp_path):
    folder = write_package(tmp_path / "me@home", "own", weights=None)
    write_package(tmp_path / "fat-face", "local", weights=None)
    references = [
        "man-beard@2",
        "man-beard@2",
        "me@home",
        f"{folder}@3",
        "fat-face",
        "./fat-face@1",
        Path("fat-face"),
    ]
    assert [(c.effect.name, c.face) for c in choose(references, None)] == [
        ("man-beard", 2),
        ("own", None),
        ("own", 3),
        ("fat-face", None),
        ("local", 1),
        ("local", None),
    ]


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        ("burnig-fire", r"Did you mean burning-fire\?"),
        ("cat-ears", "dmf effects install cat-ears"),
        ("man-beard@left", "number of one face"),
        ("man-beard@0", "from 1"),
        ("./nowhere", "not a folder"),
        ("", "no effect or folder"),
        ("x" * 5000, "no effect or folder"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_reference_gets_a_suggestion(nine, reference, reason):
    with pytest.raises(DmfError, match=reason):
        choose([reference], None)


@fuzz
@given(
    names=st.lists(st.sampled_from(sorted(EFFECTS)), min_size=1, max_size=3, unique=True),
    caption=st.sampled_from(["", "a man in a red shirt with ", "a girl with blue eyes wearing "]),
    hyphen=st.sampled_from(["-", " ", "_", ""]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    data=st.data(),
)
def test_every_effect_and_variant_can_be_asked_for_together(nine, names, caption, hyphen, case, data):
    variants = [data.draw(st.sampled_from(EFFECTS[name].get("variants", [""]))) for name in names]
    phrases = [
        f"{variant} {name.replace('-', hyphen)}" for name, variant in zip(names, variants, strict=True)
    ]
    choices = choose([], case(caption + " and ".join(phrases)))
    assert [(c.effect.name, c.variant or "") for c in choices] == list(zip(names, variants, strict=True))


@fuzz
@given(words=st.lists(st.sampled_from(" ".join(PROMPTS).split()) | st.text(max_size=4), max_size=10))
def test_any_prompt_gives_real_variants_or_one_line(nine, words):
    for effects in ([], ["green-bow", "man-beard"]):
        try:
            choices = choose(effects, " ".join(words))
        except DmfError as error:
            assert "\n" not in str(error)
        else:
            assert choices and all(c.variant in (None, *c.effect.manifest.variants) for c in choices)


def test_a_free_prompt_may_ask_for_a_colour_that_is_no_variant(nine):
    for effects in ([], ["burning-fire"]):
        with pytest.raises(DmfError, match="does not come in purple"):
            choose(effects, "purple burning fire")
        for prompt, variant in (("purple burning fire", None), ("blue burning fire", "blue")):
            [choice] = choose(effects, prompt, free=True)
            assert (choice.effect.name, choice.variant, choice.prompt) == ("burning-fire", variant, prompt)
