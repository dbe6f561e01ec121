"""What the server refuses, and when it deletes, asked without a browser."""

import math
import socket
from contextlib import ExitStack
from io import BytesIO
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from samples import FIRE, changed, photo
from studio.asking import Client
from studio.browsing import eventually, save_clip, save_photo, stored

from dmf_core import DmfError
from dmf_plugins.studio import guard, jobs, server
from dmf_plugins.studio.edit import live
from dmf_plugins.studio.options import StudioOptions


@pytest.fixture
def arrive(audience):
    with ExitStack() as clients:
        yield lambda: clients.enter_context(Client(audience))
    audience.visits.end_all()


@pytest.fixture
def client(arrive):
    return arrive()


def jpeg(pixels):
    Image.fromarray(pixels).save(encoded := BytesIO(), "JPEG")
    return encoded.getvalue()


def begin_upload(running, client, name, length):
    connection = socket.create_connection(("127.0.0.1", urlsplit(running.url).port))
    lines = [
        f"PUT {client.address}/edit/uploads/footage?name={name} HTTP/1.1",
        f"Host: localhost\r\nCookie: {guard.COOKIE}={client.cookies[guard.COOKIE]}",
        f"Content-Length: {length}\r\n\r\n",
    ]
    connection.sendall("\r\n".join(lines).encode())
    eventually(lambda: any(path.name == name for path in stored(running)))
    return connection


def test_a_visitor_gets_no_file_and_no_visit_of_another(audience, client, arrive, tmp_path):
    client.upload(save_photo(tmp_path / "me.png"))
    link, other = client.finished("preview")["made"]["after"], arrive()
    assert (client.get(link).status_code, other.get(link).status_code) == (200, 404)
    assert other.post(f"{client.address}/edit/render", json={}).status_code == 409
    [uploaded] = [path for path in stored(audience) if path.name == "me.png"]
    for path in (
        f"/studio/files/%2e%2e/{uploaded.parents[1].name}%2f{uploaded.parent.name}%2fme.png",
        "/studio/static/%2e%2e/guard.py",
        "/studio/effects/burning-fire",
    ):
        assert other.get(path).status_code == 404, path
    assert other.get("/studio/effects/rude-torch").status_code == 200


def test_the_audience_cannot_create_or_reach_other_effects(audience, client, tmp_path):
    assert "create" not in client.state() and client.act("train", "create").status_code == 404
    assert client.upload(save_photo(tmp_path / "me.png"), kind="art", tab="create").status_code == 404
    client.upload(tmp_path / "me.png")
    for effect in ("burning-fire", str(audience.studio.options.effects[0])):
        client.act("change", picks=[{"effect": effect}])
        assert "not served here" in client.act("render").text
    before = client.state()["edit"]["order"]
    for wrong in ({"strength": 7}, {"colour": "red"}, {"picks": [{"effect": {"path": "x"}}]}):
        assert "not allowed" in client.act("change", **wrong).text
    assert client.post(f"{client.address}/edit/change", content=b"[").status_code == 400
    assert client.state()["edit"]["order"] == before


def test_the_audience_gets_no_codec_that_would_fill_the_disk(client, tmp_path):
    client.upload(save_clip(tmp_path / "clip.mp4", 1))
    client.act("change", codec="ffv1", overlay=True)
    assert client.render(tmp_path).suffix == ".webm"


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
        assert client.upload(content).text == reason
    assert not stored(audience)


def test_the_disk_is_limited(arrive):
    clients = [arrive() for _ in range(21)]
    for client in clients:
        client.act("change", picks=[])
    padded = jpeg(photo()[:8, :8]).ljust(990_000)
    assert [client.upload(padded).status_code for client in clients] == [200] * 20 + [503]


def test_an_upload_that_is_cut_off_leaves_nothing(audience, client):
    begin_upload(audience, client, "part.mp4", 99).close()
    eventually(lambda: not stored(audience))


def test_a_slow_upload_does_not_replace_a_later_one(audience, client):
    picture = jpeg(photo())
    with begin_upload(audience, client, "first.jpg", len(picture)) as slow:
        client.upload(picture, "second.jpg")
        slow.sendall(picture)
        assert b" 422 " in slow.recv(100)
    assert client.state()["edit"]["footage"]["description"].startswith("second.jpg")
    assert not any(path.name == "first.jpg" for path in stored(audience))


def test_cameras_are_limited_and_survive_a_bad_frame(client, arrive, monkeypatch):
    monkeypatch.setattr(live, "SILENT_SECONDS", math.inf)

    def send(content, sender=client):
        return sender.post(f"{sender.address}/camera", content=content)

    assert send(b"text").text == "A camera's frame must be a JPEG."
    assert "1280 pixels a side" in send(jpeg(np.zeros((8, 2000, 3), np.uint8))).text
    assert changed(np.asarray(Image.open(BytesIO(send(jpeg(photo())).content))), photo(), 60).sum() > 500
    others = [arrive() for _ in range(4)]
    for other in others:
        other.act("change", picks=[])
    assert [send(jpeg(photo()), other).status_code for other in others] == [200, 200, 200, 422]


def test_a_full_queue_refuses_and_a_cancelled_job_frees_its_place(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_WAITING", 1)
    queue, go_on = jobs.Queue(), []
    queue.add(lambda: eventually(lambda: go_on))
    waiting = queue.add(list)
    try:
        with pytest.raises(DmfError, match="full"):
            queue.add(list)
        assert waiting.cancel() and queue.add(list)
    finally:
        go_on.append(True)
        queue.close()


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
    assert client.get("/studio/state").status_code == 200
    assert client.get("/studio/state", headers=headers).status_code == 403


def test_a_password_guards_every_route_and_guessing_is_slowed(serve):
    options = StudioOptions(0, ("burning-fire",), password="sésame: open")
    with serve(options) as running, Client(running) as client:
        for path in ("/", "/studio/state", "/studio/effects/burning-fire", "/studio/static/main.js"):
            assert client.get(path).status_code == 401
        assert client.upload(b"text").status_code == 401
        right = ("anyone", options.password)
        assert client.get("/", auth=right, headers={"Host": "proxy.example"}).status_code == 200
        for guess in range(guard.GUESSES_A_MINUTE):
            assert client.get("/", auth=("anyone", str(guess))).status_code == 401
        assert client.get("/", auth=right).status_code == 429


def test_the_server_ends_idle_and_abandoned_visits_by_itself(serve, monkeypatch):
    monkeypatch.setattr(server, "SWEEP_SECONDS", 0.05)
    with serve(StudioOptions(0, (FIRE,))) as running:
        limits = running.studio.limits
        idle, gone, busy = map(running.visits.of, ("ada", "bob", "eve"))
        idle.workspace.last_used -= limits.idle_seconds
        gone.last_seen -= limits.away_seconds
        eventually(lambda: list(running.visits.folder.iterdir()) == [busy.workspace.folder])
