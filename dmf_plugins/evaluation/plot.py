"""An evaluation over time, as a picture."""

from pathlib import Path

import numpy as np

from dmf_core.files import Destination
from dmf_plugins.evaluation.scores import Evaluation, Moment
from dmf_plugins.media.formats import format_for
from dmf_plugins.shared.extras import need_extra

PANELS = {
    "tl_id": "TL-ID",
    "identity": "Identity",
    "sharpness": "Sharpness",
    "warp_error": "Warping error\n(dotted: source)",
    "edited": "Edited",
}
MAX_FACES = 10  # as many as there are colours
GAP_FRAMES = 3
FORMATS = {".png": "png", ".svg": "svg", ".pdf": "pdf"}


def plot_file(path: Path, source: Path, overwrite: bool = False) -> Destination:
    """Where `save_plot` may write; it is checked here, before the long work."""
    need_extra("eval", "A plot", "matplotlib")
    format_for(path, FORMATS, "plot")
    return Destination(path, source, overwrite)


def save_plot(evaluation: Evaluation, destination: Destination) -> None:
    """A line for each of the faces that are longest in view."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 9), layout="constrained")
    panels = dict(zip(PANELS, figure.subplots(len(PANELS), sharex=True), strict=True))
    for index, number in enumerate(evaluation.longest(MAX_FACES)):
        series = _series(evaluation.moments[number])
        for name, axes in panels.items():
            axes.plot(series["time"], series[name], f"C{index}", linewidth=1, label=f"Face {number}")
        panels["warp_error"].plot(series["time"], series["source_warp_error"], f"C{index}:", linewidth=1)
    for name, axes in panels.items():
        axes.set_ylabel(PANELS[name])
        axes.ticklabel_format(useOffset=False)
        axes.grid(alpha=0.3)
    panels["warp_error"].set_ylim(bottom=0)
    panels["edited"].set(xlabel="Seconds", ylim=(-0.1, 1.1), yticks=(0, 1), yticklabels=("no", "yes"))
    panels["edited"].legend(loc="center right", ncols=5)
    scores = evaluation.overall
    figure.suptitle(f"TL-ID {scores.tl_id:.4f}, TG-ID {scores.tg_id:.4f} ({evaluation.embedder})")
    with destination.draft() as draft, destination.writing():
        figure.savefig(draft, format=FORMATS[destination.path.suffix.lower()])
        destination.publish(draft)


def _series(moments: np.ndarray) -> dict[str, np.ndarray]:
    """With a break wherever the face was away."""
    steps = np.diff(moments[:, 0])
    usual = np.median(steps) if len(steps) else 0
    gaps = np.flatnonzero(steps > GAP_FRAMES * usual) + 1
    return dict(zip(Moment._fields, np.insert(moments, gaps, np.nan, axis=0).T, strict=True))
