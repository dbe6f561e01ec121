"""Times every shipped effect beside a plain transcode, and prints the Markdown tables of docs/benchmarks.md.

python benchmarks/speed.py --close-up VIDEO --talking-head VIDEO --group VIDEO [TABLE...]

The tables are effects, targets, stages, live and studio. Together they take about half an hour on two cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from clips import RATE, SAMPLE, make_clip, save_first_frame, transcode
from timing import apart, beside, header, live_milliseconds, row, run, through_python, timed

HERE = Path(__file__).parent
DMF = Path(sys.executable).with_name("dmf")
EFFECTS = sorted(path.parents[1] for path in HERE.parent.glob("effects/*/*/effect.toml"))
STACK = [HERE.parent / "effects" / n for n in ("sweet-makeup", "black-full-frame-glasses", "white-straw-hat")]
MAKE_UP, GLASSES, HAT = STACK
NEVER = f"{GLASSES}:from=1000"  # faces are still tracked, steadied and segmented


class Bench:
    def __init__(self, given, scratch):
        self.given, self.scratch, self.output = given, scratch, scratch / "out.mp4"
        self.photo, self.slowest = scratch / "photo.jpg", HAT
        apart(save_first_frame, self.clip("talking_head", 5), self.photo)

    def clip(self, kind, seconds, height=720):
        path = self.scratch / f"{kind}-{seconds}-{height}.mp4"
        if not path.exists():
            size, frames = (height * 16 // 9, height), round(seconds * RATE * self.given.scale)
            apart(make_clip, getattr(self.given, kind), size, frames, path)
        return path

    def apply(self, source, *effects, cache=None):
        chosen = [word for effect in effects for word in ("--effect", effect)]
        output, environment = (
            self.output.with_suffix(source.suffix),
            {"XDG_CACHE_HOME": cache} if cache else {},
        )
        return run(DMF, "apply", source, *chosen, "-o", output, "--overwrite", environment=environment)

    def against_transcodes(self, clip, stacks):
        """For each stack of effects, the command's seconds and memory, and the transcode's seconds."""
        jobs = [partial(self.apply, clip, *stack) for stack in stacks]
        return list(beside(partial(apart, timed, transcode, clip, self.output), jobs))

    def photo_seconds(self, effect):
        return median(self.apply(self.photo, effect)[0] for _ in range(3))

    def effects(self):
        close_up, head, effects = self.clip("close_up", 10), self.clip("talking_head", 10), self.given.effects
        for effect in effects:  # fills the cache
            self.apply(self.clip("close_up", 1), effect)
        in_python = apart(through_python, effects, head, self.output)
        live = apart(live_milliseconds, [[effect] for effect in effects], head)
        commands = self.against_transcodes(close_up, [[effect] for effect in effects])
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
        for effect, ((took, peak), floor), python, delays in zip(
            effects, commands, in_python, live, strict=True
        ):
            ratios = f"{took / floor:.2f}", f"{peak:.0f} MB", f"{python:.2f}"
            row(
                effect.name,
                *ratios,
                *(f"{ms:.0f} ms" for ms in delays),
                f"{self.photo_seconds(effect):.2f} s",
            )

    def targets(self):
        header("Clip", "Effects", "Target", "Times the transcode", "Seconds", "Transcode", "Peak memory")
        minute, singly = self.clip("talking_head", 60), [[self.slowest], [MAKE_UP], [GLASSES]]
        for work, target, clip, stacks in (
            ("A minute of the talking head", 1.5, minute, singly),
            ("The same at 1080p", 1.5, self.clip("talking_head", 60, 1080), singly[::2]),
            ("10 s of the talking head", 2.2, self.clip("talking_head", 10), [STACK]),
            ("10 s of the close-up", 2.0, self.clip("close_up", 10), []),
            ("10 s of the group", 2.5, self.clip("group", 10), [[GLASSES]]),
        ):
            names = [", ".join(effect.name for effect in stack) for stack in stacks]
            results = self.against_transcodes(clip, [*stacks, [NEVER]])
            for name, ((took, peak), floor) in zip([*names, "None drawn"], results, strict=True):
                figures = f"{took / floor:.2f}", f"{took:.1f}", f"{floor:.1f}", f"{peak:.0f} MB"
                row(work, name, str(target), *figures)
                work = ""

        header("Other work", "Target", "Measured")
        [((took, _), overlay)] = beside(
            lambda: run(sys.executable, HERE / "overlay.py", minute, self.output)[0],
            [partial(self.apply, minute, GLASSES)],
        )
        row(f"The minute with {GLASSES.name}, against overlay.py", "2 times as fast", f"{overlay / took:.2f}")
        cache = str(self.scratch / "cache")
        for work, effect in (
            (f"A photo with an empty cache, {HAT.name}", HAT),
            (f"Then the first use of {GLASSES.name}", GLASSES),
        ):
            row(work, "2 s", f"{self.apply(self.photo, effect, cache=cache)[0]:.2f} s")
        row("The peak memory of that photo", "", f"{self.apply(self.photo, GLASSES)[1]:.0f} MB")
        peak = run(sys.executable, HERE / "clips.py", self.clip("close_up", 10), self.output)[1]
        row("The peak memory of a plain transcode", "", f"{peak:.0f} MB")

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
        self.script("live.py", *self.given.effects, stacks[-1], "--seconds", 5)

    def studio(self):
        self.script("studio.py", MAKE_UP, GLASSES, "--clip", self.given.talking_head, "--seconds", 3)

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
