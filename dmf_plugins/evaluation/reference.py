"""All that is measured on the source alone, so that many edits can be held against it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_plugins.evaluation.pictures import Flow, Head, Step, Window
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
    step: Step | None


def references(frames: Iterable[Frame], embedder: Embedder) -> Iterator[list[Reference]]:
    """For each frame, its faces that are fully in view."""
    tracker = new_tracker("numbered")

    def aligned(frame: Frame) -> tuple[tuple[Frame, list[Face], list[Window]], list[Pixels]]:
        faces, size = (
            [face for face in tracker.track(frame) if face.presence == 1],
            (frame.width, frame.height),
        )
        chips = [Window(embedder.alignment(face.mesh), embedder.side, size) for face in faces]
        return (frame, faces, chips), [chip.of(frame) for chip in chips]

    previous: dict[int, Frame] = {}
    for (frame, faces, chips), embeddings in embedder.embed_all(map(aligned, frames)):
        found = []
        for face, chip, embedding in zip(faces, chips, embeddings, strict=True):
            head, flow, step = Head.of(frame, face), None, None
            if face.number in previous and not face.fresh:
                before = head.window.of(previous[face.number])
                flow = Flow(before, head.pixels)
                step = flow.step(before, head.pixels)
            found.append(Reference(face.number, frame.time, chip, embedding, head, flow, step))
        previous = {face.number: frame for face in faces}
        yield found
