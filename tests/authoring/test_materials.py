"""glTF and OBJ materials, seen on a card in front of a grey face."""

import contextlib
from base64 import b64decode

import numpy as np
import pytest
from authoring.gltf_cards import CORNERS, UV, card, data_uri, quarters, write
from authoring.packs import ME, WIDTH
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from samples import quick

from dmf_core import DmfError
from dmf_core.frame import Rect, pixel_centres
from dmf_core.layer import ALPHA, COLOUR, TINT
from dmf_plugins.authoring.pack import Model
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot
from dmf_plugins.authoring.rendering.model_files import load_model
from dmf_plugins.authoring.rendering.models import ModelDrawer

GREY = 150
PLACE = {"at": "nose-tip", "width": 0.6, "offset": (0, 0, -0.1)}
FOUR = quarters("red", "lime", "blue", "white")
HOLES = quarters((255, 0, 0, 0), (255, 0, 0, 100), (255, 0, 0, 160), (255, 0, 0, 255))
GLASS = {"KHR_materials_transmission": {"transmissionFactor": 1}}
OBJ = "mtllib card.mtl\n" + "".join(f"v {x} {y} 0\nvt {x.clip(0)} {y.clip(0)}\n" for x, y, _ in CORNERS)
OBJ += "usemtl m\nf 4/4 3/3 2/2 1/1\n"


def picture_of(folder, model, **keys):
    name = model if isinstance(model, str) else write(folder, model)
    part = Model(**{"file": name, "shadow": 0} | PLACE | keys)
    canvas = Canvas(ME.face, pixel_centres(Rect(0, 0, 256, 256)), WIDTH, ME.pixels / 255, ME.skin)
    layer = ModelDrawer(part, folder).draw(canvas, Shot())
    return GREY * (1 + layer[..., TINT]) * (1 - layer[..., ALPHA]) + 255 * layer[..., COLOUR]


def seen(folder, model, **keys):
    """The mean colour in each quarter of the card, clockwise from the top left."""
    picture = picture_of(folder, model, **keys)
    middles = (ME.face.mesh[4, :2] + (UV - 0.5) * 0.3 * WIDTH).round().astype(int)
    return np.array([picture[y - 4 : y + 5, x - 4 : x + 5].mean((0, 1)) for x, y in middles])


def hues(colours):
    """The channels that are bright, as in `r g b rgb`."""
    return " ".join("".join(np.array([*"rgb"])[colour > 0.6 * colour.max()]) for colour in colours)


def transformed(**transform):
    return card(texture=FOUR, info={"extensions": {"KHR_texture_transform": transform}})


def obj(folder, material, text=OBJ):
    (folder / "card.obj").write_text(text)
    (folder / "card.mtl").write_text(f"newmtl m\n{material}\n")
    return "card.obj"


LAYOUTS = {
    "plain": (card(texture=FOUR), "r g b rgb"),
    "bytes": (card(texture=FOUR, attributes={"TEXCOORD_0": np.uint8(UV * 255)}), "r g b rgb"),
    "shorts": (card(texture=FOUR, attributes={"TEXCOORD_0": np.uint16(UV * 65535)}), "r g b rgb"),
    "second map": (card(texture=FOUR, info={"texCoord": 1}, attributes={"TEXCOORD_1": 1 - UV}), "b rgb r g"),
    "offset": (transformed(offset=[0.5, 0]), "g r rgb b"),
    "lower left": (transformed(offset=[0, 1], rotation=np.pi / 2, scale=[0.5, 0.5]), "rgb rgb rgb rgb"),
    "turned": (transformed(offset=[0, 1], rotation=np.pi / 2), "rgb r g b"),
    "clamped": (
        transformed(offset=[0.5, 0])
        | {"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 33071}]},
        "g g b b",
    ),
    "mirrored node": (
        card(texture=FOUR) | {"nodes": [{"children": [1], "scale": [-1, 1, 1]}, {"mesh": 0}]},
        "g r rgb b",
    ),
    "glossiness": (
        card(
            texture=FOUR,
            extensions={
                "KHR_materials_pbrSpecularGlossiness": {
                    "diffuseTexture": {"index": 0},
                    "specularFactor": [0, 0, 0],
                    "glossinessFactor": 0,
                }
            },
            pbr={"baseColorFactor": [0, 0, 0, 1]},
        ),
        "r g b rgb",
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_texture_lies_where_the_file_says(tmp_path, name):
    model, expected = LAYOUTS[name]
    assert hues(seen(tmp_path, model)) == expected


def test_a_second_texture_lies_on_its_own_uv_map(tmp_path):
    def metal(texture, uv):
        pbr = {"metallicFactor": 1, "metallicRoughnessTexture": {"index": 0} | texture}
        pbr["baseColorTexture"] = {"index": 0}
        return seen(tmp_path, card(pbr, texture=FOUR, attributes={"TEXCOORD_1": uv}))

    half_turn = {"extensions": {"KHR_texture_transform": {"offset": [1, 1], "scale": [-1, -1]}}}
    assert metal({"texCoord": 1}, 1 - UV) == pytest.approx(metal(half_turn, UV), abs=6)
    assert np.abs(metal({"texCoord": 1}, 1 - UV) - metal({}, UV)).max() > 20


def test_a_model_that_requires_a_finish_which_we_lack_still_opens(tmp_path):
    model = card(texture=FOUR) | {"extensionsRequired": ["KHR_materials_clearcoat"]}
    assert hues(seen(tmp_path, model)) == "r g b rgb"


def test_factors_and_vertex_colours_are_linear_and_textures_srgb(tmp_path):
    srgb = (200, 120, 60)
    linear = (np.array(srgb) / 255) ** 2.2
    wanted = seen(tmp_path, card(texture=quarters(*[srgb] * 4)))
    assert seen(tmp_path, card({"baseColorFactor": [*linear, 1]})) == pytest.approx(wanted, abs=4)
    for colours in (np.float32([linear] * 4), np.uint16([[*linear * 65535, 65535]] * 4)):
        assert seen(tmp_path, card(attributes={"COLOR_0": colours})) == pytest.approx(wanted, abs=4)


@pytest.mark.parametrize("left", [(1, 0.1, 0.5), (0.1, 0.1, 0.1)], ids=["coloured", "grey"])
def test_vertex_colours_multiply_the_factor_and_the_texture(tmp_path, left):
    colours, factor = np.float32([left, (1, 1, 1), (1, 1, 1), left]), np.float32([0.3, 1, 0.6])
    wanted = seen(tmp_path, card(attributes={"COLOR_0": colours * factor}))
    assert wanted[0, 1] < wanted[1, 1] - 30
    texture = quarters(*[tuple(round(255 * value ** (1 / 2.2)) for value in factor)] * 4)
    for model in ({"pbr": {"baseColorFactor": [*factor.tolist(), 1]}}, {"texture": texture}):
        assert seen(tmp_path, card(attributes={"COLOR_0": colours}, **model)) == pytest.approx(wanted, abs=6)


@pytest.mark.parametrize(
    ("material", "covered"),
    [
        ({}, [1, 1, 1, 1]),
        ({"alphaMode": "MASK"}, [0, 0, 1, 1]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.2}, [0, 1, 1, 1]),
        ({"alphaMode": "MASK", "pbr": {"baseColorFactor": [1, 1, 1, 0.6]}}, [0, 0, 0, 1]),
        ({"alphaMode": "BLEND"}, [0, 0.39, 0.63, 1]),
        ({"alphaMode": "BLEND", "pbr": {"baseColorFactor": [1, 1, 1, 0.5]}}, [0, 0.2, 0.31, 0.5]),
        (
            {"alphaMode": "BLEND", "attributes": {"COLOR_0": np.float32([[1, 1, 1, 0.5]] * 4)}},
            [0, 0.2, 0.31, 0.5],
        ),
    ],
)
def test_alpha_follows_its_mode(tmp_path, material, covered):
    solid, holed = (seen(tmp_path, card(texture=HOLES, **keys))[:, 2] for keys in ({}, material))
    assert (GREY - holed) / (GREY - solid) == pytest.approx(covered, abs=0.08)


def test_what_is_cut_away_casts_no_shadow(tmp_path):
    nothing = card(texture=quarters(*[(255, 0, 0, 0)] * 4), alphaMode="MASK")
    assert seen(tmp_path, nothing, shadow=1) == pytest.approx(GREY, abs=3)
    beside = np.ones((256, 256), bool)
    x, y = ME.face.mesh[4, :2].astype(int)
    beside[y - 35 : y + 35, x - 35 : x + 35] = False
    assert (picture_of(tmp_path, nothing, shadow=1)[beside].round() == GREY).all()


def test_glass_shows_the_face_in_its_own_colour_and_metal_does_not(tmp_path):
    assert seen(tmp_path, card(extensions=GLASS)) == pytest.approx(GREY, abs=12)
    red = seen(tmp_path, card({"baseColorFactor": [1, 0.22, 0, 1]}, extensions=GLASS))
    assert red.mean(0) == pytest.approx([GREY, GREY / 2, 0], abs=12)
    metal = {"metallicFactor": 1, "baseColorFactor": [0, 0, 1, 1]}
    assert (seen(tmp_path, card(metal, extensions=GLASS)) == seen(tmp_path, card(metal))).all()


def test_one_lens_does_not_fade_the_other(tmp_path):
    lenses = card({"baseColorFactor": [0, 0, 0, 0.8]}, alphaMode="BLEND")
    other = card({"baseColorFactor": [0, 0, 0, 0.79]}, alphaMode="BLEND")
    lenses["materials"] += other["materials"]
    lenses["meshes"].append({"primitives": [other["meshes"][0]["primitives"][0] | {"material": 1}]})
    lenses["nodes"] = [{"mesh": i, "scale": [1, 2, 1], "translation": [2 * i, 0, 0]} for i in (0, 1)]
    colours = seen(tmp_path, lenses | {"scenes": [{"nodes": [0, 1]}]})
    assert np.ptp(colours) < 8 and colours.max() < GREY / 2


@pytest.mark.parametrize(
    ("line", "alpha"), [("d 0.25", 0.25), ("Tr 0.75", 0.25), ("d 1\nTr 1", 1), ("Tr 1", 1)]
)
def test_an_objs_dissolve_is_its_alpha(tmp_path, line, alpha):
    solid, faded = (seen(tmp_path, obj(tmp_path, f"Kd 1 0 0\n{more}"))[:, 2] for more in ("", line))
    assert (GREY - faded) / (GREY - solid) == pytest.approx(alpha, abs=0.05)


def test_an_objs_maps_and_vertex_colours_are_used(tmp_path):
    (tmp_path / "my four.png").write_bytes(FOUR)
    (tmp_path / "mask.png").write_bytes(HOLES)
    textured = seen(tmp_path, obj(tmp_path, "map_Kd my four.png"))
    assert hues(textured) == "r g b rgb" and textured[3].min() > 0.9 * seen(tmp_path, card()).min()
    assert seen(tmp_path, obj(tmp_path, "Kd 1 0 0\nmap_d mask.png"))[0] == pytest.approx(GREY, abs=1)
    cyan = "\n".join(line + " 0 1 1" * line.startswith("v ") for line in OBJ.split("\n"))
    assert hues(seen(tmp_path, obj(tmp_path, "Kd 1 1 0", cyan))) == "g g g g"


def test_an_obj_may_lack_a_material_or_be_saved_by_notepad(tmp_path):
    def material_of(name):
        return load_model(Model(file=name, **PLACE), tmp_path)[0].material

    bare = material_of(obj(tmp_path, "", OBJ.replace("mtllib card.mtl", "")))
    assert (*bare.colour, bare.colour_texture) == (1, 1, 1, None)
    for name, text in (("card.obj", OBJ), ("card.mtl", "newmtl m\nKd 1 0 0\n")):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert material_of("card.obj").colour.tolist() == [1, 0, 0]


def loaded(folder, tree):
    return load_model(Model(file=write(folder, tree), **PLACE), folder)


def test_a_percent_encoded_name_is_found_but_cannot_lead_out(tmp_path):
    (assets := tmp_path / "assets").mkdir()
    tree = card()
    for path in (assets / "my hat.bin", tmp_path / "secret.bin"):
        path.write_bytes(b64decode(tree["buffers"][1]["uri"].partition(",")[2]))
    tree["buffers"][1]["uri"] = "my%20hat.bin"
    assert np.ptp(loaded(assets, tree)[0].vertices, axis=0) == pytest.approx([0.6, 0.6, 0])
    for uri in ("%2E%2E%2Fsecret.bin", "..%5Csecret.bin", str(tmp_path / "secret.bin").replace("/", "%2F")):
        tree["buffers"][1]["uri"] = uri
        with pytest.raises(DmfError, match="leads out"):
            loaded(assets, tree)


def test_fans_strips_strides_and_sparse_accessors_give_the_same_card(tmp_path):
    fan, strip = (card(attributes={"indices": np.uint16(i)[:, None]}) for i in ([0, 3, 2, 1], [0, 3, 1, 2]))
    fan["meshes"][0]["primitives"][0]["mode"], strip["meshes"][0]["primitives"][0]["mode"] = 6, 5
    strided = card()
    strided["buffers"][1]["uri"] = data_uri(np.pad(CORNERS, ((0, 0), (1, 0))).tobytes())
    strided["bufferViews"][1] |= {"byteStride": 16, "byteOffset": 4, "byteLength": 60}
    sparse = card(attributes={"_PLACES": np.uint8([[0], [1], [2], [3]])})
    values = {"bufferView": sparse["accessors"][1].pop("bufferView")}
    sparse["accessors"][1]["sparse"] = {"count": 4, "indices": sparse["accessors"][3], "values": values}
    for tree in (fan, strip, strided, sparse):
        [mesh] = loaded(tmp_path, tree)
        a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
        assert np.cross(b - a, c - a) == pytest.approx(np.array([[0, 0, -0.36]] * 2))


@pytest.mark.parametrize(
    ("tree", "reason"),
    [
        (
            card() | {"extensionsRequired": ["KHR_draco_mesh_compression"]},
            "requires 'KHR_draco_mesh_compression'",
        ),
        (card(texture=b"no picture"), "a texture is not a picture"),
        (card(attributes={"indices": np.uint16([[0], [1], [9]])}), "a vertex that is not there"),
        (card(attributes={"NORMAL": CORNERS[:3]}), "do not match"),
        (card() | {"accessors": [{"count": 10**9}] * 3}, "limit of 5,000,000 triangles"),
    ],
)
def test_a_model_that_cannot_be_drawn_right_is_refused(tmp_path, tree, reason):
    with pytest.raises(DmfError, match=f"card.gltf.*{reason}"):
        loaded(tmp_path, tree)


def places_in(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places_in(value)


@settings(quick, max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 999), st.sampled_from([None, -1, 0, 1, 3, 0.5, 10**12, "x", [], [0], {}]))
def test_any_damaged_gltf_is_loaded_or_refused(tmp_path, place, value):
    tree = card({"baseColorFactor": [1, 1, 1, 1]}, FOUR, attributes={"COLOR_0": CORNERS})
    places = list(places_in(tree))
    node, key = places[place % len(places)]
    node[key] = value
    with contextlib.suppress(DmfError):
        assert all(m.triangles.max() < len(m.vertices) == len(m.normals) for m in loaded(tmp_path, tree))
