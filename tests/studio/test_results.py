"""What previews, downloads and projects hold, asked without a browser."""

import av
import numpy as np
import pytest
from media.clips import make_video
from PIL import Image
from samples import changed, photo
from studio.asking import Client
from studio.browsing import frames_of, looks_like, save_clip, save_photo

from dmf_core import Editor, OutputOptions, Sampling, Settings
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.tracker.census import list_faces

SECRET = (0, 255, 0)
FIRE = [{"effect": "burning-fire"}]


@pytest.fixture
def client(owner):
    with Client(owner) as client:
        client.act("change", picks=FIRE)
        yield client
    owner.visits.end_all()


def cut_out():
    """The portrait, with a green stripe under clear alpha."""
    pixels = np.dstack([photo(), np.full(photo().shape[:2], 255, np.uint8)])
    pixels[:, :24] = (*SECRET, 0)
    return pixels


def shows_secret(picture):
    return (np.abs(picture.astype(int) - SECRET).max(2) < 80).any()


def test_the_preview_edits_whom_the_render_does_though_another_face_has_grown_larger(client, tmp_path):
    frames = [np.hstack([photo(), photo(zoom=zoom)[:, ::-1]]) for zoom in np.linspace(0.85, 1.12, 10)]
    client.upload(make_video(tmp_path / "two.mp4", frames))
    client.act("change", faces="largest", moment=0.3)
    rendered = frames_of(client.render(tmp_path))[-1]
    alone = Editor("burning-fire", settings=Settings(faces="largest")).apply_image(frames[-1])
    sides = [
        np.argmax(changed(edit, frames[-1], 60).reshape(256, 2, -1).sum((0, 2))) for edit in (rendered, alone)
    ]
    assert sides == [0, 1] and looks_like(rendered)(client.preview())


def test_a_face_too_small_for_the_preview_is_previewed_as_it_is_rendered(client, tmp_path):
    wall = np.full((1200, 4000, 3), 128, np.uint8)
    wall[400:656, 1000:1256], wall[400:912, 3000:3512] = (
        photo(),
        np.kron(photo(), np.ones((2, 2, 1), np.uint8)),
    )
    client.upload(save_photo(tmp_path / "wall.jpg", wall))
    small = min(list_faces(tmp_path / "wall.jpg"), key=lambda face: face.width).number
    client.act("change", faces="chosen", chosen=[small])
    rendered = np.asarray(Image.open(client.render(tmp_path)).resize((1280, 384), Image.Resampling.BOX))
    assert changed(client.preview("before"), rendered, 60).sum() > 50 and looks_like(rendered)(
        client.preview()
    )


def test_the_download_is_what_the_api_gives_for_the_same_choices(client, tmp_path):
    client.upload(clip := save_clip(tmp_path / "clip.mp4", 6))
    picks = [{"effect": "burning-fire", "controls": {"colour": "#00ffff", "to": 0.1}}, {"effect": "freckles"}]
    client.act("change", picks=picks, seed=5, codec="ffv1")
    editor = Editor(["burning-fire:colour=#00ffff,to=0.1", "freckles"], settings=Settings(Sampling(seed=5)))
    wanted = editor.apply_file(clip, tmp_path / "api.mkv", OutputOptions(codec="ffv1")).output
    result = client.render(tmp_path)
    assert result.suffix == ".mkv" and np.array_equal(frames_of(result), frames_of(wanted))


def test_an_overlay_has_alpha_and_leaves_the_footage_out(client, tmp_path):
    client.act("change", overlay=True, picks=[{"effect": "black-full-frame-glasses"}])
    client.upload(save_clip(tmp_path / "clip.mp4", 2))
    with av.open(client.render(tmp_path)) as container:
        video = next(container.decode(video=0)).to_ndarray(format="rgba")
    client.upload(save_photo(tmp_path / "me.jpg"))
    for overlay in (video, np.asarray(Image.open(client.render(tmp_path)))):
        assert overlay[..., 3].max() > 200 and not overlay[-40:, :, 3].any()


def test_a_result_outlives_a_failed_render_and_a_new_upload_but_is_marked(client, tmp_path):
    client.upload(save_photo(tmp_path / "me.png"))
    client.render(tmp_path)
    assert client.upload(b"text").status_code == 422 and client.finished("result")["made"]["current"]
    client.upload(save_photo(tmp_path / "wall.png", np.full((64, 64, 3), 128, np.uint8)))
    client.act("render")
    result = client.finished("result")
    assert result["problem"] == "No face was found in wall.png." and not result["made"]["current"]
    assert client.get(result["made"]["link"]).status_code == 200
    client.upload(tmp_path / "me.png")
    assert "problem" not in client.finished("result")


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("prores.mov", "prores_ks", "yuva444p10le"),
        ("ffv1.mkv", "ffv1", "bgra"),
        ("vp9.webm", "libvpx-vp9", "yuva420p"),
    ],
)
def test_an_editing_format_comes_back_playable_and_hides_what_its_alpha_hid(
    client, tmp_path, name, codec, pix_fmt
):
    client.upload(save_clip(tmp_path / name, 3, cut_out(), codec=codec, pix_fmt=pix_fmt))
    result = client.render(tmp_path)
    (original := tmp_path / "original.mp4").write_bytes(
        client.get(client.finished("original")["made"]["link"]).content
    )
    shown = [client.preview("before"), client.preview(), *frames_of(result), *frames_of(original)]
    assert not any(map(shows_secret, shown))
    with av.open(result) as container:
        picture = container.streams.video[0].codec_context
        assert (result.suffix, picture.name, picture.pix_fmt) == (".mp4", "h264", "yuv420p")


@pytest.mark.parametrize("name", ["me.png", "me.tiff"])
def test_a_photo_shows_nothing_that_its_alpha_hides(client, tmp_path, name):
    client.upload(save_photo(tmp_path / name, cut_out()))
    result = Image.open(client.render(tmp_path)).convert("RGBA")
    on_white = np.asarray(Image.alpha_composite(Image.new("RGBA", result.size, "white"), result))[..., :3]
    assert not any(map(shows_secret, [client.preview("before"), client.preview(), on_white]))


def test_art_that_cannot_be_meant_gets_a_message(client, tmp_path):
    def upload(name, colour):
        Image.new("RGBA", (64, 64), colour).save(tmp_path / name)
        return client.upload(tmp_path / name, kind="art", tab="create")

    assert "solid rectangle" in upload("box.png", "white").json()["create"]["art"]["warning"]
    assert "wholly transparent" in upload("nothing.png", (0, 0, 0, 0)).text
    assert "cannot read the model" in client.upload(b"text", "hat.glb", "art", "create").text
    assert client.state()["create"]["art"]["name"] == "box.png"


def test_a_model_with_a_trigger_replaces_a_projects_art_only_once_agreed(
    owner, client, tmp_path, monkeypatch
):
    import trimesh

    from dmf_plugins.authoring.pack import read_pack

    monkeypatch.setattr("dmf_plugins.studio.create.training.train_apart", lambda *_: [])
    project = create_project("crown", owner.studio.options.projects, "Ada")
    trimesh.creation.box().export(tmp_path / "crown.glb")
    client.upload(tmp_path / "crown.glb", kind="art", tab="create")
    client.act("change", "create", name="green-bow", author="Grace", when="smile", does="grow", width=0.5)
    assert "That name is taken" in client.act("train", "create").text
    client.act("change", "create", name="Crown")
    for replace in (False, True):
        assert "Replace its art?" in client.act("train", "create").json()["create"]["question"]
        assert read_pack(project / "assets").sticker
        client.act("answer", "create", replace=replace)
    client.finished("outcome", "create")
    [model] = read_pack(project / "assets").model
    assert (model.when, model.does, model.width) == ("smile", "grow", 0.5)
    assert list(project.glob(".training/earlier-art/*/ears.png"))
    assert all("Grace" in (project / name).read_text() for name in ("pyproject.toml", "LICENSE"))
