"""A real RTMP server on loopback, with a publisher and viewers that share no code with the product."""

import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
MODULE = Path("/usr/lib/nginx/modules/ngx_rtmp_module.so")
MISSING = None if NGINX and MODULE.exists() else "needs nginx: apt install nginx libnginx-mod-rtmp"
_CONFIG = """
load_module {module};
daemon off; master_process off; pid nginx.pid; error_log error.log info;
events {{}}
rtmp {{
    access_log off;
    server {{ listen 127.0.0.1:{port}; chunk_size 1000000; max_message 10M; application live {{ live on; }} }}
}}
"""
_BITS = 12


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Server(NamedTuple):
    process: subprocess.Popen
    url: str  # of its application; a stream's name follows
    log: Path

    def viewers(self, name):
        return self.log.read_text().count(f"play: name='{name}'")

    def watch(self, name):
        """A viewer who is there already when this returns."""
        present, viewer = self.viewers(name), Viewer(f"{self.url}/{name}")
        wait_until(lambda: self.viewers(name) > present)
        return viewer


@contextmanager
def rtmp_server():
    port = free_port()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(_CONFIG.format(module=MODULE, port=port))
        with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                wait_until(listening, 30)
                yield Server(process, f"rtmp://127.0.0.1:{port}/live", Path(folder, "error.log"))
            finally:
                process.kill()


def numbered(picture, number):
    """The picture with its number along the bottom edge, in black and white bars."""
    picture = picture.copy()
    bits = np.arange(picture.shape[1]) * _BITS // picture.shape[1]
    picture[-16:] = (number >> bits & 1)[:, None] * 255
    return picture


def number_of(picture):
    columns = ((np.arange(_BITS) + 0.5) * picture.shape[1] / _BITS).astype(int)
    return int((picture[-8, columns, 1] > 128) @ (1 << np.arange(_BITS)))


@contextmanager
def publishing(clip, url):
    """Sends a clip's packets at their own pace, without encoding them again."""
    stop = threading.Event()

    def publish():
        options = {"flush_packets": "1", "tcp_nodelay": "1", "rw_timeout": "60000000"}
        with (
            suppress(av.FFmpegError),
            av.open(clip) as source,
            av.open(url, "w", "flv", container_options=options) as output,
        ):
            tracks = [output.add_stream_from_template(track) for track in source.streams]
            began = time.monotonic()
            for packet in source.demux():
                if not packet.size or stop.wait(began + packet.dts * packet.time_base - time.monotonic()):
                    return
                packet.stream = tracks[packet.stream_index]
                output.mux(packet)

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        yield thread
    finally:
        stop.set()
        thread.join()


class Viewer(threading.Thread):
    """Notes when each packet arrives. It decodes only when asked, so that it disturbs no timing."""

    def __init__(self, url):
        super().__init__(daemon=True)
        self.url, self.video, self.audio = url, [], []
        self.start()

    def run(self):
        options = {"analyzeduration": "500000", "fpsprobesize": "0"}
        with suppress(av.FFmpegError):
            self._container = av.open(self.url, container_options=options, timeout=120)
            for packet in self._container.demux():
                if packet.size and packet.stream.type in ("video", "audio"):
                    getattr(self, packet.stream.type).append((time.monotonic(), packet))

    def pictures(self):
        """Each picture's arrival, timestamp and RGB pixels. Call it once."""
        for arrival, packet in list(self.video):
            for image in packet.decode():
                yield arrival, image.time, image.to_ndarray(format="rgb24")

    def tone_onset(self):
        for _, packet in list(self.audio):
            for sound in packet.decode():
                if (loud := np.abs(sound.to_ndarray()[0]) > 0.2).any():
                    return sound.time + loud.argmax() / sound.sample_rate
