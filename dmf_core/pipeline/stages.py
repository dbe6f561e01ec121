"""The order of the stages. Each takes the frames in order, adds to their state, and hands them on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from dmf_core.frame import Frame
from dmf_core.hooks import StabilizerFactory
from dmf_core.pipeline.composite import composite
from dmf_core.pipeline.cue import cue
from dmf_core.pipeline.draw import draw
from dmf_core.pipeline.filters import filter_shots
from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.pipeline.overlap import overlapped
from dmf_core.pipeline.segment import segment
from dmf_core.pipeline.stabilize import stabilize_faces, stabilize_layers
from dmf_core.pipeline.state import FrameState, Pace
from dmf_core.pipeline.track import track
from dmf_core.plugins import named, with_defaults
from dmf_core.sampler.threads import model_threads
from dmf_core.settings import Settings

WARM_UP_SECONDS = 0.5  # of layers drawn and thrown away, so that the stabilizers resume where they were


def run_stages(
    frames: Iterable[Frame], effects: Sequence[LoadedEffect], settings: Settings, draw_from: float, pace: Pace
) -> Iterator[FrameState]:
    """Edit the frames from `draw_from` on."""
    stabilizers = [
        with_defaults(named("dmf_stabilizers", n), StabilizerFactory) for n in settings.stabilizers
    ]
    every_frame = settings.every_frame or not all(stabilizer.allows_gaps for stabilizer in stabilizers)
    if pace == "file":  # a photo need not wait for the tolerance of key frames to be measured
        first = list(islice(frames := iter(frames), 2))
        frames, every_frame = chain(iter(first), frames), every_frame or len(first) < 2
        del first
    with model_threads(effects[0].device, background=pace == "real time") as pool:
        states: Iterator[FrameState] = (_start(frame, draw_from) for frame in frames)
        states = track(states, effects, settings, stabilizers)
        states = stabilize_faces(states)
        states = segment(states, settings.occluder)
        states = cue(states)
        states = draw(states, effects, pool, every_frame, pace)
        states = stabilize_layers(states)

        def finished(drawn: Iterator[FrameState]) -> Iterator[FrameState]:
            return filter_shots(composite(drawn, settings), effects, settings)

        yield from overlapped(finished, states) if pace == "file" else finished(states)


def _start(frame: Frame, draw_from: float) -> FrameState:
    needs_layers, is_shown = frame.time >= draw_from - WARM_UP_SECONDS, frame.time >= draw_from
    return FrameState(frame, with_defaults(frame, Frame), needs_layers, is_shown)
