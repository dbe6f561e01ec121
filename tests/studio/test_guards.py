"""What the server refuses, asked without a browser."""

import socket
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from samples import FIRE, changed, photo
from studio.browsing import PATIENCE, eventually, save_clip, save_photo, stored

from dmf_plugins.studio import guard
from dmf_plugins.studio.options import StudioOptions

httpx = pytest.importorskip("httpx", reason='needs the extra "studio"')


def client_of(running):
    return httpx.Client(base_url=running.url, timeout=PATIENCE, trust_env=False)


@pytest.fixture
def client(audience):
    with client_of(audience) as client:
        yield client
    audience.studio.visits.end_idle(0)


def upload(client, content, name="me.png", page="a", kind="footage"):
    return client.put(f"/studio/visits/{page}/uploads/{kind}", params={"name": name}, content=content)


def call(client, name, data=(), page="a"):
    """The last message of one of the page's events, or the refusal."""
    events = client.get("/config").json()["dependencies"]
    index = next(event["id"] for event in events if event["api_name"] == name)
    joined = client.post(
        "/gradio_api/queue/join", json={"fn_index": index, "data": data, "session_hash": page}
    )
    return (
        client.get("/gradio_api/queue/data", params={"session_hash": page}) if joined.is_success else joined
    )


def jpeg(pixels):
    Image.fromarray(pixels).save(encoded := BytesIO(), "JPEG")
    return encoded.getvalue()


def test_no_route_gives_another_file(audience, client, tmp_path):
    assert upload(client, save_photo(tmp_path / "me.png").read_bytes()).status_code == 204
    [uploaded] = stored(audience)
    for path in (
        f"/gradio_api/file={uploaded}",
        f"/gradio_api/file={tmp_path}/me.png",
        f"/studio/visits/a/files/{uploaded.parent.name}",
        "/studio/static/%2e%2e/guard.py",
        "/static/%2e%2e/%2e%2e/%2e%2e/routes.py",
        "/studio/effects/burning-fire",
        "/gradio_api/deep_link?session_hash=a",
        "/gradio_api/openapi.json",
        "/monitoring/summary",
    ):
        assert client.get(path).status_code in (403, 404), path
    assert client.post("/gradio_api/upload", files={"files": b"text"}).status_code == 404
    assert client.get("/studio/effects/rude-torch").status_code == 200


def test_the_server_fetches_no_address_that_it_is_given(client):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/x.png"
        file = {"path": address, "meta": {"_type": "gradio.FileData"}}
        assert call(client, "show_preview", [file, "", 1, "all", "", 0]).status_code == 400
        for route in ("file", "proxy"):
            assert client.get(f"/gradio_api/{route}={address}").status_code == 404
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_audience_cannot_create_or_reach_other_effects(audience, client, tmp_path):
    names = {str(event["api_name"]) for event in client.get("/config").json()["dependencies"]}
    assert "render" in names and not any("train" in name for name in names)
    picture = save_photo(tmp_path / "me.png").read_bytes()
    assert upload(client, picture, kind="sticker").status_code == 404
    upload(client, picture)
    call(client, "begin_render")
    for effect in ("burning-fire", str(audience.studio.options.effects[0])):
        assert "not served here" in call(client, "render", [effect, "", 1, "all", ""]).text
    assert "Edited the photo" in call(client, "render", ["rude-torch", "", 1, "all", ""]).text
    with client_of(audience) as other:  # who has learnt the name of the first one's page
        assert "Add a video or photo first" in call(other, "render", ["rude-torch", "", 1, "all", ""]).text


def test_uploads_past_a_limit_are_refused_and_not_kept(audience, client, tmp_path):
    Image.new("1", (8000, 8000)).save(tmp_path / "huge.png")
    fast = save_clip(tmp_path / "fast.mp4", 70, np.zeros((16, 16, 3), np.uint8), rate=240)
    for content, reason in (
        (bytes(1_000_001), "me.png is over the limit of 1 MB."),
        (iter([b"of no stated length"]), "Length Required"),
        ((tmp_path / "huge.png").read_bytes(), "me.png is 8000x8000; the limit is 51.0 megapixels."),
        (fast.read_bytes(), "me.png has 70 frames; the limit is 60."),
        (b"text", "me.png is not a supported video or photo, or is damaged or cut short."),
        (b"", "me.png is empty."),
    ):
        assert upload(client, content).text == reason
    assert not stored(audience)


def test_the_disk_is_limited_and_idle_visits_are_deleted(audience, client):
    padded = jpeg(photo()).ljust(1_000_000)
    replies = [upload(client, padded, page=f"page{index}") for index in range(21)]
    assert [reply.status_code for reply in replies] == [204] * 20 + [503]
    audience.studio.visits.end_idle(PATIENCE * 10)
    assert len(stored(audience)) == 20
    audience.studio.visits.end_idle(0)
    assert not stored(audience)


def test_an_upload_that_is_cut_off_leaves_nothing(audience, client):
    with socket.create_connection(("127.0.0.1", urlsplit(audience.url).port)) as connection:
        head = (
            "PUT /studio/visits/a/uploads/footage HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n"
        )
        connection.sendall(f"{head}a part".encode())
        eventually(lambda: stored(audience))
    eventually(lambda: not stored(audience))


def test_cameras_are_limited_and_survive_a_bad_frame(client):
    def send(content, page="a"):
        return client.post(f"/studio/visits/{page}/camera", content=content)

    call(client, "show_preview", ["rude-torch", "", 1, "all", "", 0])
    assert send(b"text").text == "A camera's frame must be a JPEG."
    assert "1280 pixels a side" in send(jpeg(np.zeros((8, 2000, 3), np.uint8))).text
    assert changed(np.asarray(Image.open(BytesIO(send(jpeg(photo())).content))), photo(), 60).sum() > 500
    assert [send(jpeg(photo()), page).status_code for page in "bcde"] == [200, 200, 200, 422]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_websites_are_refused(client, headers):
    assert client.get("/config").status_code == 200
    assert client.get("/config", headers=headers).status_code == 403


def test_a_password_guards_every_route_and_guessing_is_slowed():
    from dmf_plugins.studio.server import open_studio

    options = StudioOptions(0, ("burning-fire",), password="sésame: open")
    with open_studio(options) as running, client_of(running) as client:
        for path in ("/", "/config", "/studio/effects/burning-fire", "/gradio_api/heartbeat/a"):
            assert client.get(path).status_code == 401
        assert upload(client, b"text").status_code == 401
        right = ("anyone", options.password)
        assert client.get("/", auth=right, headers={"Host": "proxy.example"}).status_code == 200
        for guess in range(guard.GUESSES_A_MINUTE):
            assert client.get("/", auth=("anyone", str(guess))).status_code == 401
        assert client.get("/", auth=right).status_code == 429


def test_the_server_ends_idle_visits_by_itself(monkeypatch):
    pytest.importorskip("gradio", reason='needs the extra "studio"')
    from dmf_plugins.studio import server

    monkeypatch.setattr(server, "SWEEP_SECONDS", 0.05)
    with server.open_studio(StudioOptions(0, (FIRE,))) as running:
        idle, busy = map(running.studio.visits.of, ("ada-1", "bob-1"))
        folder = idle.folder
        idle.last_used -= running.studio.options.limits.idle_seconds
        eventually(lambda: not folder.exists())
        assert busy.folder.exists()
