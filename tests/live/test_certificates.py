"""TLS, against servers on loopback."""

import shutil
import subprocess

import pytest
from live.stand_ins import Painter, numbered_clip
from live.web import serving

from dmf_core import DmfError
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.session import LiveSession

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}in.ts\n#EXT-X-ENDLIST\n"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Two certificates for localhost, each alone in a folder of authorities."""
    folder = tmp_path_factory.mktemp("keys")
    request = "openssl req -x509 -nodes -newkey rsa:2048 -addext subjectAltName=DNS:localhost"
    for name in ("known", "stranger"):
        (folder / name).mkdir()
        files = ["-out", folder / name / "certificate.pem", "-keyout", folder / f"{name}.key"]
        subprocess.run([*request.split(), "-subj", f"/CN={name}", *files], check=True, capture_output=True)
        subprocess.run(["openssl", "rehash", folder / name], check=True)
    return folder


@pytest.fixture(params=["file", "folder", "folder beside a file"])
def trust(request, keys, monkeypatch):
    file = {"file": "known", "folder": "nothing", "folder beside a file": "nothing"}[request.param]
    if request.param != "folder beside a file":  # which leaves the system's
        monkeypatch.setenv("SSL_CERT_FILE", str(keys / file / "certificate.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(keys / ("nothing" if request.param == "file" else "known")))


@pytest.mark.parametrize(
    ("name", "host", "trusted"),
    [("known", "localhost", True), ("stranger", "localhost", False), ("known", "127.0.0.1", False)],
)
def test_rtmps_talks_only_to_a_server_with_a_trusted_certificate(tmp_path, keys, trust, name, host, trusted):
    clip = numbered_clip(tmp_path / "in.mp4", 0.2)
    with serving(tmp_path, keys, name) as (port, heard), pytest.raises(DmfError, match="Cannot send"):
        LiveSession(Painter(), clip, f"rtmps://{host}:{port}/live/key").run()  # it has no RTMP to offer
    assert bool(heard) == trusted


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("name", ["known", "stranger"])
def test_a_playlists_segments_get_the_same_check(tmp_path, keys, trust, shown, scheme, name):
    numbered_clip(tmp_path / "in.ts", 1)
    with (
        serving(tmp_path, keys, "known" if scheme == "https" else None) as (port, _),
        serving(tmp_path, keys, name) as (segment_port, heard),
    ):
        (tmp_path / "in.m3u8").write_text(PLAYLIST.format(f"https://localhost:{segment_port}/"))
        session = LiveSession(
            Painter(), f"{scheme}://localhost:{port}/in.m3u8", options=LiveOptions(timeout=60)
        )
        if name == "known":
            assert session.run().frames
        else:
            with pytest.raises(DmfError, match=r"Cannot read.*certificate"):
                session.run()
    assert bool(heard) == (name == "known")


def test_a_playlist_of_playlists_is_followed(tmp_path, keys, trust, shown):
    numbered_clip(tmp_path / "in.ts", 1)
    (tmp_path / "in.m3u8").write_text(PLAYLIST.format(""))
    (tmp_path / "all.m3u8").write_text("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=100000\nin.m3u8\n")
    with serving(tmp_path, keys, "known") as (port, _):
        assert LiveSession(Painter(), f"https://localhost:{port}/all.m3u8").run().frames


def test_a_playlist_that_has_moved_is_followed(tmp_path, keys, trust, shown):
    numbered_clip(tmp_path / "in.ts", 1)
    (tmp_path / "in.m3u8").write_text(PLAYLIST.format(""))
    with serving(tmp_path, keys, "known") as (port, _):
        assert LiveSession(Painter(), f"https://me:secret@localhost:{port}/moved/in.m3u8").run().frames


def test_a_playlist_cannot_put_a_local_video_on_air(tmp_path, shown):
    numbered_clip(tmp_path / "in.ts", 1)
    (tmp_path / "in.m3u8").write_text(PLAYLIST.format(f"{tmp_path.as_uri()}/"))
    with serving(tmp_path) as (port, _), pytest.raises(DmfError, match="Cannot read"):
        LiveSession(Painter(), f"http://localhost:{port}/in.m3u8").run()
