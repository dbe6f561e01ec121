import cv2
import numpy as np
import pytest
import trimesh
from authoring.packs import ME, WIDTH, centre_of_change, pixel_at, render, renderer, square
from media.photo_files import tag_colours
from PIL import Image, ImageCms, ImageDraw
from samples import changed

from dmf_core.face import OUTLINES, head
from dmf_core.light import WHITE
from dmf_plugins.authoring.faces import turned
from dmf_plugins.authoring.fitting import fit_chart
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.pictures import Frames
from dmf_plugins.authoring.template import on_template
from dmf_plugins.media.photo.profiles import cicp_profile
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.portraits import Portrait

NOSE, CHEEK, FOREHEAD = 4, 205, 151
P3, SRGB_TRANSFER = 12, 13


def test_a_sticker_sits_at_its_key_point_with_its_width(tmp_path):
    picture = render(tmp_path, sticker=[{"file": square(tmp_path / "a.png"), "at": "forehead", "width": 0.3}])
    assert centre_of_change(picture) == pytest.approx(ME.face.mesh[FOREHEAD, :2], abs=2.5)
    assert changed(ME.pixels, picture, 100).sum() ** 0.5 == pytest.approx(0.3 * WIDTH, rel=0.08)


def test_frames_play_in_the_order_of_their_numbers(tmp_path):
    for number, colour in ((1, "red"), (2, "lime"), (10, "blue")):
        square(tmp_path / "frames" / f"frame {number}.png", colour)
    (tmp_path / "frames" / "Thumbs.db").write_text("stray")
    drawn = renderer(tmp_path, sticker=[{"file": "frames", "fps": 6, "at": "nose-tip", "width": 0.3}])
    assert drawn.period == 0.5
    assert [pixel_at(drawn.on_photo(ME, Shot(phase=p)), NOSE).argmax() for p in (0.1, 0.5, 0.9)] == [0, 1, 2]


@pytest.mark.parametrize(
    ("blend", "formula"),
    [
        ("normal", lambda skin, paint: paint * ME.light[WHITE]),
        ("multiply", lambda skin, paint: skin * paint),
        ("overlay", lambda skin, paint: 2 * skin * paint),
        ("screen", lambda skin, paint: paint * ME.light[WHITE] + skin * (1 - paint)),
    ],
)
def test_makeup_lands_where_it_was_painted_and_blends(tmp_path, blend, formula):
    paint, (x, y) = Image.new("RGBA", (256, 256)), on_template(head.FLAT[CHEEK], 256)
    ImageDraw.Draw(paint).ellipse((x - 9, y - 9, x + 9, y + 9), (51, 102, 77, 255))
    paint.save(tmp_path / "dot.png")
    picture = render(tmp_path, makeup=[{"file": "dot.png", "blend": blend}])
    assert centre_of_change(picture, 12) == pytest.approx(ME.face.mesh[CHEEK, :2], abs=2)
    expected = 255 * formula(pixel_at(ME.pixels, CHEEK) / 255, np.array([0.2, 0.4, 0.3]))
    assert pixel_at(picture, CHEEK) == pytest.approx(expected, abs=2.5)


@pytest.mark.parametrize(
    ("lips", "painted"), [((92, 72, 70), True), ((215, 208, 196), False)], ids=["dark", "teeth"]
)
def test_lipstick_tells_teeth_from_dark_lips_that_are_less_red_than_the_skin(tmp_path, lips, painted):
    pixels = np.full_like(ME.pixels, (105, 66, 48))
    cv2.fillPoly(pixels, [ME.face.mesh[list(OUTLINES["lips"]), :2].round().astype(np.int32)], lips)
    paint = {"file": square(tmp_path / "a.png"), "avoid_teeth": True}
    picture = renderer(tmp_path, makeup=[paint]).on_photo(Portrait("", pixels, ME.face), Shot())
    assert (np.abs(pixel_at(picture, 14) - lips).max() > 40) == painted


def test_a_warp_moves_what_is_at_its_point(tmp_path):
    picture = render(tmp_path, warp=[{"at": "mouth", "radius": 0.6, "move": [0, 0.1]}])
    x, y = ME.face.mesh[[13, 14], :2].mean(0).round().astype(int)
    teeth = ME.pixels[y - 3 : y + 3, x - 6 : x + 6].astype(int)
    gaps = [np.abs(picture[y - 3 + d : y + 3 + d, x - 6 : x + 6] - teeth).mean() for d in range(15)]
    assert np.argmin(gaps) == pytest.approx(0.1 * WIDTH, abs=1)


@pytest.mark.parametrize("suffix", ["glb", "gltf", "obj"])
def test_a_model_is_hidden_by_the_head_and_casts_a_shadow_on_it(tmp_path, suffix):
    trimesh.creation.box((1, 0.15, 0.6)).export(tmp_path / f"visor.{suffix}")
    visor = {"file": f"visor.{suffix}", "at": "hairline", "width": 0.6, "colour": "#0000ff"}
    in_front = render(tmp_path, model=[visor | {"offset": [0, 0, -0.15]}])
    assert pixel_at(in_front, 10).argmax() == 2
    assert 0.4 < pixel_at(in_front, 9).sum() / pixel_at(ME.pixels, 9).sum() < 0.9
    behind = render(tmp_path, model=[visor | {"offset": [0, 0.3, 1.7]}])
    assert not changed(ME.pixels, behind, 3).any()


def test_a_models_texture_is_the_right_way_up(tmp_path):
    texture = Image.new("RGB", (8, 8), "blue")
    texture.paste("red", (0, 0, 8, 4))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    card = trimesh.Trimesh(np.pad(corners, ((0, 0), (0, 1))), [[0, 1, 2], [0, 2, 3]])
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=texture, metallicFactor=0)
    card.visual = trimesh.visual.TextureVisuals(corners, material)
    card.export(tmp_path / "card.glb")
    picture = render(
        tmp_path, model=[{"file": "card.glb", "at": "nose-tip", "width": 1.2, "offset": [0, 0, -0.1]}]
    )
    assert [pixel_at(picture, point).argmax() for point in (168, 17)] == [0, 2]


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "cp1252")]
)
def test_a_cube_filters_the_whole_frame(tmp_path, newline, encoding):
    rows = [f"{b} {g}\t{r}" for b in (0, 1) for g in (0, 1) for r in (0, 1)]
    lines = ['TITLE "café"', "# swaps red and blue", "LUT_3D_SIZE 2", "", *rows]
    (tmp_path / "swap.cube").write_bytes(newline.join(lines).encode(encoding))
    assert not changed(ME.pixels[..., ::-1], render(tmp_path, filter={"file": "swap.cube"}), 1).any()


@pytest.mark.parametrize(("facing", "anchor"), [("head", "plane"), ("camera", "billboard")])
def test_the_chart_is_fitted_to_the_art(tmp_path, facing, anchor):
    drawn = renderer(
        tmp_path, sticker=[{"file": square(tmp_path / "a.png"), "at": "chin", "width": 0.5, "facing": facing}]
    )
    chart = fit_chart(drawn)
    assert (chart.anchor, chart.size) == (anchor, (256, 256))
    assert chart.centre == pytest.approx(head.POINTS[152], abs=1e-3)
    assert all(0.25 < abs(edge) < 0.36 for edge in chart.box)


def test_an_upright_sticker_leans_against_the_heads_tilt(tmp_path):
    tilted = turned(ME, np.array([0, 0, 0.5]))
    flame = {"file": square(tmp_path / "a.png"), "at": "hairline", "width": 0.8}
    pictures = [renderer(tmp_path, sticker=[flame | {"upright": u}]).on_photo(tilted, Shot()) for u in (0, 1)]
    rigid, bent = (np.nonzero(changed(tilted.pixels, picture, 60))[1].mean() for picture in pictures)
    assert bent < rigid - 5


def test_art_with_a_colour_profile_keeps_its_look(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.new("RGBA", (16, 16), "red").save(tmp_path / "a.png", icc_profile=swapped)
    picture = render(tmp_path, sticker=[{"file": "a.png", "at": "nose-tip", "width": 0.3}])
    assert pixel_at(picture, NOSE).argmax() == 2


def test_an_animation_with_a_colour_profile_keeps_its_look(tmp_path):
    frames = [Image.new("RGBA", (16, 16), (200, 80, 60, alpha)) for alpha in (255, 128)]
    frames[0].save(tmp_path / "a.png", icc_profile=(profile := cicp_profile(P3, SRGB_TRANSFER)))
    frames[0].save(tmp_path / "b.png", icc_profile=profile, save_all=True, append_images=frames[1:])
    assert colour_of(tmp_path / "b.png") == colour_of(tmp_path / "a.png") != [200, 80, 60, 255]


def test_art_has_the_colours_of_a_photo_with_the_same_tags(tmp_path):
    path = tag_colours(tmp_path / square(tmp_path / "a.png", (200, 80, 60, 255)), P3, SRGB_TRANSFER)
    assert colour_of(path)[:3] == read_photo(path)[8, 8].tolist() != [200, 80, 60]


def test_a_phones_jpeg_with_a_second_picture_is_a_still(tmp_path):
    pictures = Image.new("RGB", (16, 16), "white"), Image.new("RGB", (8, 8))
    pictures[0].save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=pictures[1:])
    assert colour_of(tmp_path / "a.jpg") == [255] * 4


def colour_of(path):
    return (Frames(path.parent, path.name).at(np.full((1, 1, 2), 0.5), 16)[0, 0] * 255).round().tolist()
