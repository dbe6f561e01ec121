"""All that is measured on the source alone, so that many edits can be held against it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from dmf_core.frame import Frame
from dmf_plugins.evaluation.pictures import Flow, Head, Window
from dmf_plugins.recognition.embedders import Embedder
from dmf_plugins.shared.trackers import new_tracker


@dataclass(frozen=True)
class Reference:
    """One face in one frame of the source."""

    number: int
    time: float
    chip: Window
    embedding: np.ndarray
    head: Head
    flow: Flow | None  # None unless the face is in the previous frame too, with no cut between


def references(frames: Iterable[Frame], embedder: Embedder) -> Iterator[list[Reference]]:
    """For each frame, its faces that are fully in view."""
    tracker = new_tracker("numbered")
    previous: dict[int, Frame] = {}
    for frame in frames:
        found = []
        for face in (face for face in tracker.track(frame) if face.presence == 1):
            chip = Window(embedder.alignment(face.mesh), embedder.side, (frame.width, frame.height))
            head, before = Head.of(frame, face), None if face.fresh else previous.get(face.number)
            flow = Flow(head.window.of(before), head.pixels) if before else None
            found.append(Reference(face.number, frame.time, chip, embedder.embed(chip.of(frame)), head, flow))
        previous = {reference.number: frame for reference in found}
        yield found
