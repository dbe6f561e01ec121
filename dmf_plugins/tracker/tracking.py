"""Follows faces from frame to frame: the mesh on every frame, the detector now and then."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from dmf_core.errors import DmfError
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.light import scene_of
from dmf_plugins.tracker.networks import Crop, fit_mesh
from dmf_plugins.tracker.search import Look, all_looks, search

MAX_FACES = 64
MIN_WIDTH_PIXELS = 16
MIN_WIDTH_SHARE = 0.04  # of the frame's shorter side
NEW_FACE_ODDS, KEPT_FACE_ODDS, HOPELESS_ODDS = 3.0, -1.0, -7.0  # log odds from the mesh network
SEARCH_SECONDS = 0.25
HOLD_SECONDS, FADE_SECONDS, MEMORY_SECONDS = 0.15, 0.15, 2.0
FADE_YAW = math.radians(56), math.radians(66)  # the mesh slides off a face in profile
CUT_LEVELS = 24  # mean change of a thumbnail


@dataclass
class _Track:
    face: Face
    seen: float  # when the mesh last fitted

    @property
    def crop(self) -> Crop:
        return Crop.around(self.face.mesh)


class MeshTracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._numbers_given = self._searches = 0
        self._searched = self._time = -math.inf
        self._thumbnail: np.ndarray | None = None

    def track(self, frame: Frame) -> list[Face]:
        cut = self._is_cut(frame)
        self._follow(frame, cut)
        self._add(frame, search(frame, self._looks(frame, cut)), at_once=cut)
        elapsed, self._time = frame.time - self._time, frame.time
        for track in self._tracks:
            lost = frame.time - track.seen > HOLD_SECONDS
            wanted = 0.0 if lost else float(np.interp(abs(track.face.pose.yaw), FADE_YAW, (1, 0)))
            step = 1 if cut else abs(elapsed) / FADE_SECONDS
            presence = float(np.clip(wanted, track.face.presence - step, track.face.presence + step))
            track.face = replace(track.face, presence=presence)
        return [track.face for track in self._tracks if track.face.presence > 0]

    def _is_cut(self, frame: Frame) -> bool:
        before, self._thumbnail = self._thumbnail, scene_of(frame)
        if before is None or before.shape != self._thumbnail.shape:
            return True
        return bool(cv2.absdiff(before, self._thumbnail).mean() > CUT_LEVELS)

    def _follow(self, frame: Frame, cut: bool) -> None:
        kept: list[_Track] = []
        for track in sorted(self._tracks, key=lambda track: -track.seen):
            if cut or frame.time - track.seen <= HOLD_SECONDS or track.face.presence:
                mesh, odds = self._fit(frame, track.crop)
                fits = odds >= (NEW_FACE_ODDS if cut else KEPT_FACE_ODDS)
                # When two people cross, both meshes land on the one in front.
                if fits and not _is_taken(Crop.around(mesh), kept, frame.time):
                    track.face, track.seen = replace(track.face, mesh=mesh), frame.time
                elif cut:
                    continue
            if frame.time - track.seen < MEMORY_SECONDS:
                kept.append(track)
        self._tracks = sorted(kept, key=lambda track: track.face.number)

    def _fit(self, frame: Frame, crop: Crop) -> tuple[np.ndarray, float]:
        """A mesh is only accurate from a crop that fits it, so after a jump it is taken again."""
        for _ in range(4):
            mesh, odds = fit_mesh(frame, crop)
            crop, before = Crop.around(mesh), crop
            if odds < HOPELESS_ODDS or crop.distance(before) < 0.08:
                break
        return mesh, odds

    def _looks(self, frame: Frame, cut: bool) -> list[Look]:
        """Everywhere at a cut; otherwise the whole frame and one further look in turn."""
        missing = any(0 < frame.time - track.seen < 2 * FADE_SECONDS for track in self._tracks)
        due = frame.time - self._searched >= (SEARCH_SECONDS if self._tracks else SEARCH_SECONDS / 4)
        if not (cut or due):
            return [Look()] if missing else []
        self._searched, self._searches = frame.time, self._searches + 1
        whole, *others = all_looks(frame)
        return [whole, *(others if cut else [others[self._searches % len(others)]])]

    def _add(self, frame: Frame, crops: list[Crop], at_once: bool) -> None:
        smallest = max(MIN_WIDTH_PIXELS, MIN_WIDTH_SHARE * min(frame.width, frame.height))
        new: list[_Track] = []
        free = [
            crop for crop in crops if crop.side >= smallest and not _is_taken(crop, self._tracks, frame.time)
        ]
        # The detector also fires on faces that are the wrong way up for it, so the best mesh decides.
        for mesh, odds in sorted((self._fit(frame, crop) for crop in free), key=lambda fit: -fit[1]):
            if odds < NEW_FACE_ODDS or _is_taken(Crop.around(mesh), self._tracks + new, frame.time):
                continue
            track = _Track(Face(mesh, presence=float(at_once)), frame.time)
            if returning := self._lost_near(track.crop, frame.time):
                returning.face, returning.seen = replace(returning.face, mesh=mesh), frame.time
            elif track.face.pose.scale >= smallest:
                new.append(track)
        if len(self._tracks) + len(new) > MAX_FACES:
            raise DmfError(f"The picture has more than the limit of {MAX_FACES} faces.")
        for track in sorted(new, key=lambda track: track.crop.centre[0]):
            self._numbers_given += 1
            self._tracks.append(_Track(replace(track.face, number=self._numbers_given), track.seen))

    def _lost_near(self, crop: Crop, time: float) -> _Track | None:
        lost = [track for track in self._tracks if track.seen < time and crop.distance(track.crop) < 1.2]
        return min(lost, key=lambda track: crop.distance(track.crop), default=None)


def _is_taken(crop: Crop, tracks: list[_Track], time: float) -> bool:
    return any(track.seen == time and track.crop.overlaps(crop) for track in tracks)
