"""PyAV's own ALSA, reading a PulseAudio server's silent speaker as a microphone."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from live.rtmp import wait_until
from media.tones import RATE, pitch_at, samples_of

HAS_PULSE = shutil.which("pulseaudio") and any(Path("/etc/alsa/conf.d").glob("*pulse*"))
# In a process of its own, since ALSA reads its settings only once.
SESSION = """
import sys
from live.stand_ins import Painter
from dmf_plugins.live import devices
from dmf_plugins.live.options import LiveOptions
from dmf_plugins.live.session import LiveSession
devices.CAMERA_DRIVER = devices.Driver("lavfi", "{},realtime", "color=red:96x64:30")
LiveSession(Painter(), "camera", sys.argv[1], LiveOptions(microphone="pulse", timeout=60)).run()
"""


@pytest.mark.skipif(not HAS_PULSE, reason="needs PulseAudio: apt install pulseaudio libasound2-plugins")
def test_a_pulseaudio_microphone_goes_on_air(server):
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {name: value for name, value in os.environ.items() if not name.startswith("ALSA_")}
        settings |= {"HOME": home, "XDG_RUNTIME_DIR": home, "PULSE_SERVER": f"unix:{home}/socket"}
        settings |= {"PYTHONPATH": os.pathsep.join(sys.path), "DBUS_SESSION_BUS_ADDRESS": "disabled:"}

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, env=settings))
            stack.callback(process.kill)
            return process

        modules = ["null-sink rate=48000 norewinds=1", "sine", f"native-protocol-unix socket={home}/socket"]
        start("pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load=module-{module}" for module in modules))
        wait_until(Path(home, "socket").exists)
        viewer = server.watch("out")
        session = start(sys.executable, "-c", SESSION, f"{server.url}/out")
        wait_until(lambda: len(viewer.audio) > 200 or session.poll() is not None)
        assert session.poll() is None
    samples = samples_of(sound for _, packet in list(viewer.audio) for sound in packet.decode())
    assert (
        np.median([pitch_at(samples, time) for time in np.arange(1, len(samples) / RATE - 0.3, 0.25)]) == 440
    )
