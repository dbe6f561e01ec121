"""How far an overlay, laid over its source by FFmpeg, is from the ordinary result.

python benchmarks/overlay_accuracy.py CLIP [--seconds 0.2] [--effects NAME ...]

It needs the ffmpeg program. The ordinary result is FFV1, so it has no loss of its own.
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dmf_core import Editor, OutputOptions

EFFECTS = ["white-straw-hat", "sweet-makeup", "fat-face", "burning-fire", "hair-colour", "man-beard"]
OVERLAYS = {"ProRes 4444": "overlay.mov", "WebM": "overlay.webm", "PNG": "%04d.png"}
CHANGED = 2  # levels


def to_rgb(scaler: str, alpha: str = "") -> str:
    return f"settb=1,setpts=N,scale=flags={scaler}+accurate_rnd+full_chroma_int,format=gbr{alpha}p"


def decoded(graph: str, *inputs: Path) -> np.ndarray:
    """Planar RGB, flat."""
    command = ["ffmpeg", "-v", "error", "-threads", "1"]
    for path in inputs:  # only libvpx decodes a WebM's alpha
        command += [*(["-c:v", "libvpx-vp9"] if path.suffix == ".webm" else []), "-i", str(path)]
    command += ["-filter_complex", graph, "-fps_mode", "passthrough", "-f", "rawvideo", "-"]
    return np.frombuffer(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, np.uint8) + 0.0


def measure(clip: Path, effect: str, seconds: float, scaler: str, folder: Path) -> str:
    editor, ordinary = Editor(effect), folder / "ordinary.mkv"
    editor.apply_file(clip, ordinary, OutputOptions(end=seconds, codec="ffv1"))
    wanted = decoded(to_rgb(scaler), ordinary)
    source = decoded(f"trim=duration={seconds + 1},{to_rgb(scaler)}", clip)[: wanted.size]
    changed, cells = np.abs(wanted - source) >= CHANGED, []
    for name in OVERLAYS.values():
        editor.apply_file(clip, folder / name, OutputOptions(end=seconds, overlay=True))
        graph = f"[0]{to_rgb(scaler)}[s];[1]{to_rgb(scaler, 'a')}[o];[s][o]overlay=format=gbrp:shortest=1"
        errors = np.abs(decoded(graph, clip, folder / name)[: wanted.size] - wanted)
        cells.append(
            f"{errors[changed].mean():.2f} / {np.quantile(errors[changed], 0.99):.0f} / {errors.max():.0f}"
        )
    return f"| `{effect}` | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--seconds", type=float, default=0.2)
    parser.add_argument("--effects", nargs="+", default=EFFECTS)
    parser.add_argument("--scaler", default="neighbor", help="how FFmpeg enlarges the chroma")
    arguments = parser.parse_args()
    print("Levels of RGB: the mean and the 99th percentile where the effect is, and the highest anywhere")
    print(f"| Effect | {' | '.join(OVERLAYS)} |")
    for effect in arguments.effects:
        with TemporaryDirectory() as folder:
            print(measure(arguments.clip, effect, arguments.seconds, arguments.scaler, Path(folder)))


if __name__ == "__main__":
    main()
