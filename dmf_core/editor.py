"""The Python API: effects on a file, one image or a stream of frames."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from dmf_core.effects.choice import choose
from dmf_core.errors import DmfError
from dmf_core.frame import ArrayFrame, Frame, Pixels
from dmf_core.jobs import OutputOptions, Progress, Report, edit_file, plan_outputs
from dmf_core.pipeline import Pipeline, Started
from dmf_core.plugins import named
from dmf_core.settings import Settings

if TYPE_CHECKING:
    from dmf_core.drawing import LoadedEffect

AnyFrame = TypeVar("AnyFrame", bound=Frame)

# The model draws two frames while the next is tracked, so that no core waits for another stage.
FRAMES_IN_FLIGHT, MODEL_THREADS = 3, 2
WARM_UP_SECONDS = 0.5  # of layers drawn and thrown away, so that the stabilizers resume where they were


class Editor:
    """Effects, ready to apply. The model loads at the first use and serves every later one."""

    def __init__(
        self,
        effects: str | Path | Sequence[str | Path] = (),
        prompt: str | None = None,
        settings: Settings | None = None,
    ) -> None:
        """Each effect is `NAME|FOLDER[@FACE]`; a prompt picks variants or, on its own, the effects too."""
        self.choices = choose([effects] if isinstance(effects, str | Path) else effects, prompt)
        self.settings = settings or Settings()
        self._backbone_type = named("dmf_backbones", self.settings.backbone)
        for name in self.settings.stabilizers:
            named("dmf_stabilizers", name)
        for choice in self.choices:
            choice.effect.intact_adapter_file(self.settings.backbone)

    @property
    def label(self) -> str:
        """What a default output's name ends with."""
        return "+".join(dict.fromkeys(choice.effect.name for choice in self.choices))

    @property
    def fingerprint(self) -> str:
        chosen = [(choice.effect.manifest, choice.variant, choice.face) for choice in self.choices]
        return repr((version("dmf-core"), chosen, self.settings))

    def apply_file(
        self,
        source: str | PathLike[str],
        output: str | PathLike[str] | None = None,
        options: OutputOptions | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Edit a video or photo. The output defaults to `<input>-<effect>` beside the input."""
        if Path(source).is_dir():
            raise DmfError(f"{source} is a folder; give one video or photo.")
        [(source, output)] = plan_outputs(
            [Path(source)], None if output is None else Path(output), self.label
        )
        return edit_file(self, source, output, options or OutputOptions(), progress)

    def apply_image(self, image: Pixels, *, allow_no_face: bool = False) -> Pixels:
        """An edited copy of an RGB array, height x width x 3."""
        frame = _frame_of(image, 0.0)
        [(_, edited)] = self.edit([frame])
        if not edited and not allow_no_face:
            raise DmfError("No face was found in the image.")
        return frame.pixels

    def apply_frames(self, frames: Iterable[tuple[float, Pixels]]) -> Iterator[Pixels]:
        """Edited copies of a stream of (seconds, RGB array), each given before the next is asked for."""
        arrays = (_frame_of(image, time) for time, image in frames)
        return (frame.pixels for frame, _ in self._run(arrays, -math.inf, in_flight=1))

    def edit(self, frames: Iterable[Frame], *, draw_from: float = -math.inf) -> Iterator[tuple[Frame, bool]]:
        """Edit frames in place, and say for each whether a face was edited; see `jobs.FrameEditor`."""
        return self._run(frames, draw_from, FRAMES_IN_FLIGHT)

    def _run(
        self, frames: Iterable[AnyFrame], draw_from: float, in_flight: int
    ) -> Iterator[tuple[AnyFrame, bool]]:
        from dmf_core.devices import model_threads

        pipeline = Pipeline(self.effects, self.settings)
        waiting: deque[tuple[AnyFrame, bool, list[Started]]] = deque()

        def finish_oldest() -> tuple[AnyFrame, bool]:
            frame, has_face, started = waiting.popleft()
            pipeline.finish(frame, started, visible=frame.time >= draw_from)
            return frame, has_face

        with model_threads(min(in_flight, MODEL_THREADS)) as pool:
            for frame in frames:
                sightings = pipeline.follow(frame)
                started = pipeline.start(sightings, pool) if frame.time >= draw_from - WARM_UP_SECONDS else []
                waiting.append((frame, bool(sightings), started))
                if len(waiting) == in_flight:
                    yield finish_oldest()
            while waiting:
                yield finish_oldest()

    @cached_property
    def effects(self) -> list[LoadedEffect]:
        # This imports torch, which checks of the input need not wait for.
        from dmf_core.drawing import LoadedEffect

        backbone = self._backbone_type(self.settings.device)
        return [LoadedEffect(choice, backbone, self.settings.sampling) for choice in self.choices]


def _frame_of(image: Pixels, time: float) -> ArrayFrame:
    pixels = np.array(image, order="C")
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise DmfError(f"Expected uint8 RGB, height x width x 3, but got {pixels.dtype} {pixels.shape}.")
    return ArrayFrame(pixels, time)
