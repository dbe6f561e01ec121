"""`dmf live` at 720p30 through nginx on loopback: frames a second, dropped frames and added delay.

python benchmarks/live.py [EFFECT[+EFFECT...]...] [--seconds N] [--busy N]

One viewer watches the stream that goes in and one the stream that comes out. Each frame shows its number,
and its added delay is the time between its two arrivals: decoding, editing, encoding and one more trip
through the server. The sound has the form that OBS sends.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import av
import cv2
import numpy as np

sys.path.pop(0)  # this folder, whose live.py would hide the tests' package
sys.path.append(str(Path(__file__).parents[1] / "tests"))
from live.rtmp import MISSING, number_of, numbered, publishing, rtmp_server, wait_until
from media.clips import beep

from dmf_plugins.media.photo.reader import read_photo

PORTRAIT = Path(__file__).parents[1] / "dmf_plugins" / "shared" / "portrait.jpg"
RATE, SETTLING = 30, 6  # seconds for connecting and for the viewers' probing, which are not measured


def make_clip(path: Path, seconds: int) -> Path:
    """A face about 250 pixels wide that sways, tilts and nears, with sound."""
    portrait = read_photo(PORTRAIT)

    def picture(number: int) -> np.ndarray:
        time = number / RATE
        move = cv2.getRotationMatrix2D((226, 120), 8 * np.sin(1.3 * time), 2.7 + 0.2 * np.sin(0.9 * time))
        move[:, 2] += 414 + 120 * np.sin(time), 280 + 30 * np.sin(1.7 * time)
        return numbered(cv2.warpAffine(portrait, move, (1280, 720), borderMode=cv2.BORDER_REPLICATE), number)

    options = {"preset": "superfast", "tune": "zerolatency", "crf": "21", "g": str(RATE)}
    with av.open(path, "w") as output:
        video = output.add_stream("libx264", RATE, options, width=1280, height=720)
        audio = output.add_stream("aac", 48000, layout="stereo")
        packets = audio.encode(beep(seconds))
        for number in range(seconds * RATE):
            packets += video.encode(av.VideoFrame.from_ndarray(picture(number), "rgb24"))
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def measure(clip: Path, effects: list[str], seconds: int, busy: int) -> str:
    with ExitStack() as stack:

        def start(*arguments: str) -> subprocess.Popen:
            process = subprocess.Popen([sys.executable, "-c", *arguments], stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        server = stack.enter_context(rtmp_server())
        url = server.url
        before, after = server.watch("in"), server.watch("out")
        command = [
            "live",
            f"{url}/in",
            *(f"--effect={effect}" for effect in effects),
            "-o",
            f"{url}/out",
            "--timeout",
            "60",
        ]
        live = start("from dmf_core.cli import main; main()", *command)
        wait_until(lambda: live.poll() is not None or server.viewers("in") == 2)
        stack.enter_context(publishing(clip, f"{url}/in"))
        for _ in range(busy):
            start("while True: pass")
        time.sleep(SETTLING + seconds + 1)
        live.send_signal(signal.SIGINT)
        closing_line = live.communicate()[0].strip().rpartition("\n")[2]
        if live.returncode:
            sys.exit("dmf live failed")
    went_in = {number_of(picture): arrival for arrival, _, picture in before.pictures()}
    came_out = {number_of(picture): arrival for arrival, _, picture in after.pictures()}
    window = range(SETTLING * RATE, (SETTLING + seconds) * RATE)
    delays = np.array([came_out[number] - went_in[number] for number in window if number in came_out]) * 1000
    figures = [*np.percentile(delays, [50, 95, 100]), np.median(delays[-len(delays) // 5 :])]
    print(closing_line, file=sys.stderr)
    cells = [
        ", ".join(Path(effect).name for effect in effects),
        f"{len(delays) / seconds:.1f}",
        f"{len(window) - len(delays)} of {len(window)}",
    ]
    return f"| {' | '.join(map(str, [*cells, *(f'{figure:.0f}' for figure in figures)]))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("effects", nargs="*", default=["burning-fire"])
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--busy", type=int, default=0, help="processes that compete for the cores")
    arguments = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    if MISSING:
        sys.exit(MISSING)
    print("| Effects | Frames a second | Dropped | Median, ms | 95th percentile | Worst | Last fifth |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        clip = make_clip(Path(folder, "clip.flv"), SETTLING + arguments.seconds + 3)
        for stack in arguments.effects:
            print(measure(clip, stack.split("+"), arguments.seconds, arguments.busy), flush=True)


if __name__ == "__main__":
    main()
