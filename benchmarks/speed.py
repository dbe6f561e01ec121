"""Times every shipped effect beside a plain transcode, and prints the Markdown tables of docs/benchmarks.md.

python benchmarks/speed.py --close-up VIDEO --talking-head VIDEO --group VIDEO [TABLE...]

The tables are effects, targets, stages, live and studio. Together they take about 15 minutes on two cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from clips import RATE, SAMPLE, make_clip, save_first_frame, transcode
from timing import apart, header, live_milliseconds, row, run, through_python, timed

HERE = Path(__file__).parent
DMF = Path(sys.executable).with_name("dmf")
EFFECTS = sorted(path.parents[1] for path in HERE.parent.glob("effects/*/*/effect.toml"))
STACK = [HERE.parent / "effects" / n for n in ("sweet-makeup", "black-full-frame-glasses", "white-straw-hat")]
GLASSES, HAT = STACK[1:]


class Bench:
    def __init__(self, given, scratch):
        self.given, self.scratch, self.output, self.floors = given, scratch, scratch / "out.mp4", {}
        self.photo, self.slowest = scratch / "photo.jpg", HAT
        apart(save_first_frame, self.clip("talking_head", 5), self.photo)

    def clip(self, kind, seconds, height=720):
        path = self.scratch / f"{kind}-{seconds}-{height}.mp4"
        if path not in self.floors:
            size, frames = (height * 16 // 9, height), round(seconds * RATE * self.given.scale)
            apart(make_clip, getattr(self.given, kind), size, frames, path)
            self.floors[path] = apart(timed, transcode, path, self.output)
        return path

    def apply(self, source, *effects, cache=None):
        chosen = [word for effect in effects for word in ("--effect", effect)]
        output, environment = (
            self.output.with_suffix(source.suffix),
            {"XDG_CACHE_HOME": cache} if cache else {},
        )
        return run(DMF, "apply", source, *chosen, "-o", output, "--overwrite", environment=environment)

    def effects(self):
        close_up, head, effects = self.clip("close_up", 10), self.clip("talking_head", 5), self.given.effects
        in_python = apart(through_python, effects, head, self.output)  # which also fills the cache
        live = apart(live_milliseconds, [[effect] for effect in effects], head)
        self.slowest = effects[in_python.index(max(in_python))]
        header(
            "Effect",
            "Close-up, command",
            "Peak memory",
            "Talking head, Python",
            "Live, median",
            "95th percentile",
            "Photo",
        )
        for effect, python, delays in zip(effects, in_python, live, strict=True):
            took, peak = self.apply(close_up, effect)
            ratios = (
                f"{took / self.floors[close_up]:.2f}",
                f"{peak:.0f} MB",
                f"{python / self.floors[head]:.2f}",
            )
            row(
                effect.name,
                *ratios,
                *(f"{ms:.0f} ms" for ms in delays),
                f"{self.apply(self.photo, effect)[0]:.2f} s",
            )

    def targets(self):
        header("Work, through the command", "Target", "Measured")
        name, minute = self.slowest.name, self.clip("talking_head", 60)
        for work, target, clip, effects in (
            (f"A minute of a 720p talking head, {name}", 1.5, minute, [self.slowest]),
            (f"The same, {GLASSES.name}", 1.5, minute, [GLASSES]),
            (f"10 s of it at 1080p, {name}", 1.5, self.clip("talking_head", 10, 1080), [self.slowest]),
            ("10 s of it with make-up, glasses and the hat", 2.2, self.clip("talking_head", 10), STACK),
            (f"10 s of the group, {GLASSES.name}", 2.5, self.clip("group", 10), [GLASSES]),
        ):
            (took, peak), floor = self.apply(clip, *effects), self.floors[clip]
            row(
                work,
                f"{target} times",
                f"{took / floor:.2f} times ({took:.1f} s against {floor:.1f}; {peak:.0f} MB)",
            )
        clip = self.clip("talking_head", 10)
        overlay = run(sys.executable, HERE / "overlay.py", clip, self.output)[0]
        row(
            f"10 s with {name}, against overlay.py",
            "2 times as fast",
            f"{overlay / self.apply(clip, self.slowest)[0]:.2f}",
        )
        cache = str(self.scratch / "cache")
        for work, target, effect in (
            (f"A photo with an empty cache, {HAT.name}", 2, HAT),
            (f"Then the first use of {GLASSES.name}", 2, GLASSES),
            ("The same again", 1, GLASSES),
        ):
            row(work, f"{target} s", f"{self.apply(self.photo, effect, cache=cache)[0]:.2f} s")
        [(median, high)] = apart(live_milliseconds, [STACK], clip)
        row(
            "Live frames with the three effects, in Python",
            "50 ms",
            f"{high:.0f} ms at the 95th percentile; median {median:.0f}",
        )

    def stages(self):
        frames = max(6, round(30 * self.given.scale))
        self.script("key_frames.py", self.clip("close_up", 10), *self.given.effects, "--frames", frames)

    def live(self):
        stacks = GLASSES, HAT, "+".join(map(str, STACK))
        self.script(
            "real_time.py",
            self.clip("close_up", 10),
            *stacks,
            "--frames",
            max(9, round(60 * self.given.scale)),
        )
        for effects in ([self.slowest], STACK):
            self.script("live.py", *effects, "--seconds", 5)

    def studio(self):
        self.script("studio.py", self.slowest, GLASSES, "--clip", self.given.talking_head, "--seconds", 3)

    def script(self, name, *arguments):
        """One that lacks nginx or Chromium says so, and the rest go on."""
        print(flush=True)
        subprocess.run([sys.executable, HERE / name, *map(str, arguments)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=["effects", "targets", "stages", "live", "studio"])
    for kind in ("--close-up", "--talking-head", "--group"):
        parser.add_argument(kind, type=Path, default=SAMPLE)
    parser.add_argument("--effects", type=Path, nargs="+", default=EFFECTS)
    parser.add_argument("--scale", type=float, default=1, help="of every clip's length, to try the script")
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given, Path(scratch))
        for table in given.tables:
            getattr(bench, table)()


if __name__ == "__main__":
    main()
