import contextlib

import pytest
from authoring.packs import render, renderer, square
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from samples import quick

from dmf_core import DmfError
from dmf_plugins.authoring.pack import Makeup, Pack, Sticker, Warp, read_pack
from dmf_plugins.authoring.rendering.cube import read_cube

fuzz = settings(quick, max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
STICKER = {"file": "a.png", "at": "chin", "width": 0.5}
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def assets(tmp_path):
    square(tmp_path / "assets" / "a.png")
    square(tmp_path / "secret.png")
    return tmp_path / "assets"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"widht": 1}, r"pack\.toml.*widht"),
        ({"color": "#ff0000"}, r"`color` - at `sticker\[0\]`\. Did you mean `colour`\?"),
        ({"zoom": 2}, "`zoom`.*The keys are: variant, .*file, colour"),
        ({"blend": "soft-light"}, "soft-light.*Choose one of: multiply, normal, overlay, screen"),
        ({"at": "elbow"}, "elbow.*nose-tip"),
        ({"width": float("nan")}, "width"),
        ({"file": "b.png"}, r"b\.png: no such file"),
        ({"file": "pack.toml"}, "not a whole PNG"),
        ({"file": "../secret.png"}, "leads out"),
    ],
)
def test_a_mistake_is_named(assets, change, reason):
    with pytest.raises(DmfError, match=reason):
        renderer(assets, sticker=[STICKER | change])


def test_a_link_in_a_folder_of_frames_cannot_lead_out(assets):
    (assets / "frames").mkdir()
    (assets / "frames" / "1.png").symlink_to(assets.parent / "secret.png")
    with pytest.raises(DmfError, match="leads out"):
        renderer(assets, sticker=[STICKER | {"file": "frames"}])


@pytest.mark.parametrize(
    ("obj", "mtl", "reason"),
    [
        ("mtllib ../secret.png\nusemtl m\n" + TRIANGLE, "", "leads out"),
        ("mtllib m.mtl\nusemtl m\n" + TRIANGLE, "newmtl m\nmap_Kd ../secret.png", "leads out"),
        ("mtllib m.mtl\nusemtl m\n" + TRIANGLE, "newmtl m\nmap_Kd lost.png", "lost.png: no such file"),
        ("v 0 0 0\n", "", "no triangles"),
    ],
)
def test_a_model_reads_only_files_in_the_pack(assets, obj, mtl, reason):
    (assets / "m.obj").write_text(obj)
    (assets / "m.mtl").write_text(mtl)
    with pytest.raises(DmfError, match=reason):
        renderer(assets, model=[STICKER | {"file": "m.obj"}])


values = st.one_of(
    st.floats(),
    st.floats(0, 1),
    st.booleans(),
    st.sampled_from(["a.png", "", ".", "chin", "screen", "camera", "#123456", "red", "x" * 300, "a\0"]),
    st.lists(st.floats(-0.25, 0.25), max_size=3),
)
GOOD = {"sticker": STICKER, "makeup": {"file": "a.png"}, "warp": {"at": "chin", "radius": 0.3}}
KEYS = {"sticker": Sticker, "makeup": Makeup, "warp": Warp}


@fuzz
@given(st.data())
def test_any_value_is_drawn_or_refused_in_one_line(assets, data):
    kind = data.draw(st.sampled_from(sorted(GOOD)))
    change = {data.draw(st.sampled_from(KEYS[kind].__struct_fields__)): data.draw(values)}
    try:
        assert render(assets, **{kind: [GOOD[kind] | change]}).shape == (256, 256, 3)
    except DmfError as error:
        assert "\n" not in str(error)


@fuzz
@given(
    st.lists(
        st.sampled_from(
            ["LUT_1D_SIZE", "LUT_3D_SIZE", "DOMAIN_MAX", "2", "0", "-1", "1e99", "nan", "\n", "\n0 1 0\n"]
        )
    )
)
def test_any_cube_is_a_table_or_refused(tmp_path, words):
    (tmp_path / "a.cube").write_text(" ".join(words))
    with contextlib.suppress(DmfError):
        table = read_cube(tmp_path / "a.cube")
        assert 0 <= table.min() <= table.max() <= 1


@fuzz
@given(st.binary(max_size=60))
def test_any_bytes_are_a_pack_or_refused(assets, noise):
    (assets / "pack.toml").write_bytes(b'format = 1\n[filter]\nfile = "a"\n' + noise)
    with contextlib.suppress(DmfError):
        assert isinstance(read_pack(assets), Pack)
