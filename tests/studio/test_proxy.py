"""HTTPS behind nginx, set up as docs/studio.md says."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from live.rtmp import NGINX, free_port
from samples import FIRE, ROOT
from studio.browsing import eventually, frames_of, save_clip

from dmf_plugins.studio.options import StudioOptions

CONFIG = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    server {{ listen 127.0.0.1:{port} ssl; {location} }}
}}
"""
CERTIFY = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem"


@contextmanager
def behind_nginx(url, folder):
    [location] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "studio.md").read_text(), re.DOTALL)
    port, location = free_port(), location.replace("http://127.0.0.1:7860", url)
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, location=location))
    subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)

    def listening():
        assert nginx.poll() is None, (folder / "error.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as nginx:
        try:
            eventually(listening)
            yield f"https://127.0.0.1:{port}"
        finally:
            nginx.kill()


@pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")
def test_a_visitor_with_the_password_renders_and_uses_the_camera_over_https(serve, visit, tmp_path):
    with (
        serve(StudioOptions(0, (FIRE,), password="sesame")) as running,
        behind_nginx(running.url, tmp_path) as url,
    ):
        login = {"username": "ada", "password": "sesame"}
        visitor = visit(url, ignore_https_errors=True, http_credentials=login)
        visitor.upload(save_clip(tmp_path / "clip.mp4"))
        visitor.press("Render")
        assert len(frames_of(visitor.download("Download", tmp_path))) == 6
        visitor.press("Camera", "tab")
        visitor.press("Start the camera")
        visitor.page.locator("#camera canvas[data-frames]").wait_for()
        assert [cookie["secure"] for cookie in visitor.context.cookies()] == [True]
