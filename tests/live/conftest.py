import pytest
from live.rtmp import MISSING, rtmp_server


@pytest.fixture
def server():
    if MISSING:
        pytest.skip(MISSING)
    with rtmp_server() as started:
        yield started


@pytest.fixture
def url(server):
    return server.url


@pytest.fixture
def shown(monkeypatch):
    """The I420 frames that reach pyvirtualcam's driver, which is a stand-in."""
    pyvirtualcam = pytest.importorskip("pyvirtualcam")
    frames = []

    class Driver:
        def __init__(self, width, height, fps, fourcc, device):
            assert fourcc.to_bytes(4, "little") == b"I420"
            self.shape = height * 3 // 2, width

        def device(self):
            return "stand-in"

        def send(self, frame):
            frames.append(frame.reshape(self.shape).copy())

        def close(self):
            pass

    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {"stand-in": Driver})
    return frames
