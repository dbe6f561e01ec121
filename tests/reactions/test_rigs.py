"""Packs play on made-up meshes, as `dmf effects preview` plays them, so nothing need be trained."""

import numpy as np
import pytest
import tomlkit
from authoring.packs import ME, square
from reactions.expressing import expressing
from samples import changed

from dmf_core import DmfError, Settings, hookimpl
from dmf_core.plugins import plugin_manager
from dmf_plugins.authoring.art_editor import ArtEditor
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.reactions.anchors import on_face

GREY = np.full((256, 256, 3), 128, np.uint8)


def editor_of(assets, *stickers, **tables):
    parts = [{"file": square(assets / "blue.png"), "width": 0.2} | sticker for sticker in stickers]
    chart = {"size": [32, 32]}
    (assets / "pack.toml").write_text(
        tomlkit.dumps({"format": 1, "sticker": parts, "chart": chart, **tables})
    )
    return ArtEditor(Renderer.for_each_chart(read_pack(assets), assets))


@pytest.fixture
def play(tmp_path):
    """Gives the painted pixels (x, y) of each face in turn, at 20 frames a second."""
    shown = []

    class Scripted:
        def track(self, frame):
            return [shown[round(frame.time * 20)]]

        @hookimpl
        def dmf_trackers(self):
            return {"scripted": Scripted}

    def play(sticker, faces):
        shown[:], editor = faces, editor_of(tmp_path, sticker)
        editor.settings = Settings(tracker="scripted", stabilizers=(), finishers=(), occluder="none")
        frames = editor.apply_frames((index / 20, GREY) for index in range(len(faces)))
        return [np.argwhere(changed(GREY, frame, 40))[:, ::-1] + 0.5 for frame in frames]

    plugin_manager().register(Scripted())
    yield play
    plugin_manager.cache_clear()


def test_a_part_grows_while_its_trigger_is_on(play):
    faces = [expressing("mouth-open", amount) for amount in [0] + [1] * 5 + [0] * 8]
    areas = [*map(len, play({"at": "forehead", "when": "mouth-open", "does": "grow"}, faces))]
    assert 0 == areas[0] < areas[1] < areas[2] < areas[5] and areas[-1] == 0
    assert areas[5] == pytest.approx(400, rel=0.15)


def test_the_jaw_is_followed_and_the_chin_is_not(play):
    faces = [expressing("mouth-open", amount) for amount in (0, 1)]
    for at, drop in (("jaw", 16), ("chin", 0)):
        shut, wide = (painted.mean(0) for painted in play({"at": at}, faces))
        assert wide - shut == pytest.approx((0, drop), abs=1)


def test_a_hanging_part_stays_below_its_lobe_as_the_head_rolls(play):
    face, part = expressing(angles=(0, 0, 0.5)), {"at": "left-lobe", "offset": [0, 0.3, 0]}
    (hanging,), (fixed,) = play(part | {"hang": 1}, [face]), play(part, [face])
    assert hanging.mean(0) == pytest.approx(np.add(on_face("left-lobe", face)[:2], (0, 30)), abs=1)
    assert fixed.mean(0)[0] < hanging.mean(0)[0] - 10


def test_the_head_hides_the_far_one_of_a_pair(play):
    face, pair = expressing(angles=(0.6, 0, 0)), {"at": "lobes", "facing": "camera"}
    (both,), (near,) = play(pair, [face]), play(pair | {"behind_head": True}, [face])
    assert len(near) == pytest.approx(len(both) / 2, rel=0.15)
    assert near.mean(0) == pytest.approx(on_face("right-lobe", face)[:2], abs=2)


@pytest.mark.parametrize(
    "sticker, words",
    [
        ({"when": "wink"}, "Choose one of: blink, brows-raised"),
        ({"does": "grow"}, "needs a trigger"),
        ({"when": "smile", "does": "play"}, "still picture"),
        ({"at": "iris"}, "irises"),
    ],
)
def test_a_slip_is_named(tmp_path, sticker, words):
    with pytest.raises(DmfError, match=words):
        editor_of(tmp_path, {"at": "jaw"} | sticker)


def test_too_many_charts_and_hints_for_none_are_refused(tmp_path):
    with pytest.raises(DmfError, match="needs 7 charts, and the limit is 6"):
        editor_of(tmp_path, *({"at": "chin", "chart": name} for name in "abcdefg"))
    with pytest.raises(DmfError, match='no part has `chart = "nose"`'):
        editor_of(tmp_path, {"at": "chin"}, charts={"nose": {}})


def test_a_part_in_the_eye_stays_between_the_lids(tmp_path):
    drawn = editor_of(tmp_path, {"at": "irises", "behind_head": True}).apply_image(ME.pixels)
    painted = np.argwhere(changed(ME.pixels, drawn, 10))[:, ::-1] + 0.5
    offsets = np.abs([painted - on_face(name, ME.face)[:2] for name in ("left-iris", "right-iris")])
    assert set(offsets.sum(2).argmin(0)) == {0, 1}
    assert offsets[..., 1].min(0).max() < 0.055 * ME.face.pose.scale  # the sticker reaches twice as far
