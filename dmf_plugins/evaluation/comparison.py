"""Holds an edit against its source, frame by frame."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dmf_core import DmfError
from dmf_core.frame import Frame
from dmf_plugins.evaluation.identity import Identity, mean_of
from dmf_plugins.evaluation.pictures import Step
from dmf_plugins.evaluation.reference import Reference
from dmf_plugins.evaluation.scores import STILL_LEVELS, Evaluation, Moment, Scores
from dmf_plugins.recognition.embedders import Embedder

_NO_STEP = Step(np.nan, np.nan, np.nan)


class _Record:
    """One face through the video."""

    def __init__(self) -> None:
        self.identity, self._values = Identity(), array("d")

    @property
    def moments(self) -> np.ndarray:
        return np.reshape(self._values, (-1, len(Moment._fields)))

    def add(self, source: Reference, embedding: np.ndarray, frame: Frame, previous: Frame) -> None:
        head, ratio = source.head, self.identity.add(source.embedding, embedding)
        pixels = head.window.of(frame)
        edited = head.edited_pixels(pixels)
        step = source.flow.step(head.window.of(previous), pixels, edited) if source.flow else _NO_STEP
        moment = Moment(
            source.time,
            ratio if source.flow else np.nan,
            float(source.embedding @ embedding),
            edited is not None,
            head.sharpness(frame),
            *step,
            *(source.flow.in_source if source.flow else _NO_STEP)[:2],
        )
        self._values.extend(moment)


def compare(pairs: Iterable[tuple[Sequence[Reference], Frame]], embedder: Embedder) -> Evaluation:
    """Each pair is the source's faces in a frame, and the edit's frame."""
    records: defaultdict[int, _Record] = defaultdict(_Record)
    previous = None
    for sources, frame in pairs:
        for source in sources:
            embedding = embedder.embed(source.chip.of(frame))
            records[source.number].add(source, embedding, frame, previous or frame)
        previous = frame
    moments = {number: records[number].moments for number in sorted(records)}
    faces = {number: _scores(rows, records[number].identity.tg_id()) for number, rows in moments.items()}
    if all(np.isnan(scores.tl_id) for scores in faces.values()):
        raise DmfError("The source shows no face in two frames in a row, so there is nothing to measure.")
    return Evaluation(_overall(faces, moments), faces, moments, embedder.name, embedder.same_person)


def _overall(faces: dict[int, Scores], moments: dict[int, np.ndarray]) -> Scores:
    numbers = [number for number, scores in faces.items() if scores.edited_share] or list(faces)
    tg_ids, lengths = np.array([(faces[number].tg_id, faces[number].frames) for number in numbers]).T
    pooled = _scores(np.vstack([moments[number] for number in numbers]), mean_of(tg_ids, lengths))
    every = dict(zip(Moment._fields, np.vstack(list(moments.values())).T, strict=True))
    shown, edited = len(np.unique(every["time"])), len(np.unique(every["time"][every["edited"] > 0]))
    return replace(pooled, edited_share=edited / shown, frames=shown)


def _scores(moments: np.ndarray, tg_id: float) -> Scores:
    mean = Moment(*map(mean_of, moments.T))
    return Scores(
        mean.tl_id,
        tg_id,
        mean.identity,
        mean.edited,
        mean.sharpness,
        mean.motion / mean.source_motion if mean.source_motion > STILL_LEVELS else np.nan,
        mean.warp_error,
        mean.source_warp_error,
        mean.effect_warp_error,
        len(moments),
    )
