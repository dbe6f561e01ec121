"""Times `dmf apply` and the Python API beside a plain transcode of the same clip, and prints Markdown tables.

python benchmarks/speed.py [--clip VIDEO] [effects] [sizes] [starts]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from clips import RATE, SAMPLE, decode, make_clip, transcode

HERE = Path(__file__).parent
DMF = Path(sys.executable).with_name("dmf")
EFFECTS = sorted(path.parents[1] for path in HERE.parent.glob("effects/*/*/compact.safetensors"))
GLASSES, FIRE = (HERE.parent / "effects" / name for name in ("black-full-frame-glasses", "burning-fire"))
WITHOUT_BF16 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}  # torch as on most laptops
# A name, the height, the seconds, the tiles with a face, and the environment.
CASES = [
    ("360p", 360, 10, None, {}),
    ("720p", 720, 10, None, {}),
    ("720p, fp32 on AVX2", 720, 10, None, WITHOUT_BF16),
    ("720p, one small face", 720, 10, 1, {}),
    ("720p, four small faces", 720, 10, 4, {}),
    ("1080p", 1080, 10, None, {}),
    ("4K", 2160, 5, None, {}),
]


def run(*command, environment=None):
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | (environment or {}))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def apart(job, *arguments):
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def timed(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def through_python(effects, clip, output):
    """Seconds for each effect, with its model loaded."""
    from dmf_core import Editor, OutputOptions

    editors = [Editor(effect) for effect in effects]
    assert all(editor.effects for editor in editors)
    return [timed(editor.apply_file, clip, output, OutputOptions(overwrite=True)) for editor in editors]


def save_first_frame(clip, path):
    next(decode(clip)).to_image().save(path)


class Bench:
    def __init__(self, source, scratch):
        self.source, self.scratch, self.output = source, scratch, scratch / "out.mp4"
        self.photo = scratch / "photo.jpg"
        apart(save_first_frame, source, self.photo)

    def clip(self, height, seconds, tiles=None):
        """A clip, and the seconds that its transcode takes."""
        path = self.scratch / f"{height}-{seconds}-{tiles}.mp4"
        if not path.exists():
            apart(make_clip, self.source, (height * 8 // 9 * 2, height), seconds * RATE, path, tiles)
        return path, apart(timed, transcode, path, self.output)

    def apply(self, source, *effects, environment=None):
        chosen = [word for effect in effects for word in ("--effect", effect)]
        output = self.output.with_suffix(source.suffix)
        return run(DMF, "apply", source, *chosen, "-o", output, "--overwrite", environment=environment)

    def effects(self, seconds=60):
        self.apply(self.photo, *EFFECTS)  # fills the cache of graphs
        short, short_floor = self.clip(720, 10)
        in_python = apart(through_python, EFFECTS, short, self.output)
        (clip, floor), frames = self.clip(720, seconds), seconds * RATE
        header("A minute of 720p", "Frames a second", "Against the transcode", "Peak memory", "Python, 10 s")
        row("Plain transcode", f"{frames / floor:.0f}", "1", "", "1")
        for effect, python in zip(EFFECTS, in_python, strict=True):
            took, peak = self.apply(clip, effect)
            ratios = f"{took / floor:.2f}", f"{peak:.0f} MB", f"{python / short_floor:.2f}"
            row(effect.name, f"{frames / took:.0f}", *ratios)
        took, peak = run(sys.executable, HERE / "overlay.py", short, self.output)
        row(
            "Landmarks and a sticker, 10 s",
            f"{10 * RATE / took:.0f}",
            f"{took / short_floor:.2f}",
            f"{peak:.0f} MB",
            "",
        )

    def sizes(self):
        header("Clip", "Transcode", "Glasses, command", "Fire, command", "Glasses, Python")
        for name, height, seconds, tiles, environment in CASES:
            self.apply(self.photo, GLASSES, FIRE, environment=environment)
            clip, floor = self.clip(height, seconds, tiles)
            times = [self.apply(clip, effect, environment=environment)[0] for effect in (GLASSES, FIRE)]
            times += [] if environment else apart(through_python, [GLASSES], clip, self.output)
            cells = [f"{took:.1f} s ({took / floor:.1f})" for took in times]
            row(f"{name}, {seconds} s", f"{floor:.1f} s", *cells)

    def starts(self):
        header("Command", "Seconds")
        empty_cache = {"XDG_CACHE_HOME": str(self.scratch / "cache")}
        row(
            "`dmf apply` on a photo, first time",
            f"{self.apply(self.photo, GLASSES, environment=empty_cache)[0]:.2f}",
        )
        jobs = {
            "`dmf apply` on a photo": lambda: self.apply(self.photo, GLASSES, environment=empty_cache),
            "`dmf --help`": lambda: run(DMF, "--help"),
            "`dmf effects list`": lambda: run(DMF, "effects", "list"),
        }
        for name, job in jobs.items():
            row(name, f"{sorted(job()[0] for _ in range(3))[1]:.2f}")


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["effects", "sizes", "starts"])
    parser.add_argument("--clip", type=Path, default=SAMPLE)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.clip, Path(scratch))
        for table in arguments.tables:
            getattr(bench, table)()


if __name__ == "__main__":
    main()
