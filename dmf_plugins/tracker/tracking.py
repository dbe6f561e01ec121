"""Follows faces from frame to frame: the mesh on every frame, the detector now and then."""

import math
from collections.abc import Iterable
from dataclasses import replace

from dmf_core.errors import FootageError
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_core.interfaces import Selection, Tracker
from dmf_core.light import scene_of
from dmf_plugins.tracker.association import TrackAssociation
from dmf_plugins.tracker.closing import closed
from dmf_plugins.tracker.cuts import Change, CutDetector
from dmf_plugins.tracker.eyes import EyeReader, eye_readers
from dmf_plugins.tracker.networks import SETTLED_DISTANCE, SURE_LOGIT, Crop, Fit
from dmf_plugins.tracker.profiles import fit_head
from dmf_plugins.tracker.reidentification import Reidentifier
from dmf_plugins.tracker.schedule import DetectionSchedule
from dmf_plugins.tracker.search import (
    CROWD,
    Scan,
    crowd_scans,
    search,
    sideways_scans,
    smallest_width,
    usual_scans,
)
from dmf_plugins.tracker.track import KEPT_LOGIT, Track

NEW_FACE_LOGIT = 3.0  # from the mesh network
UPRIGHT, UPRIGHT_LOGIT = 0.6, 3.0  # a cosine of the roll; and what being upright adds among rival meshes
MAX_FACES = 1000  # that are all edited at once
MISSING_SECONDS = 1.0  # how long a lost face is looked for
CROWDED_GAP, BEHIND_GAP = 0.7, 0.45  # in crops
UNCHANGED = 0.07  # the colour distance of one face from frame to frame


class MeshTracker(Tracker):
    def __init__(self) -> None:
        self._tracks, self._cuts = TrackAssociation(), CutDetector()
        self._time = self._now = 0.0  # the video's clock, and ours, which only runs forwards
        self._selection, self._people = "all", Reidentifier()
        self._eyes: dict[int, dict[str, EyeReader]] = {}  # by the number of a face in view

    def expect(self, selection: Selection) -> None:
        """Unless it is "numbered", nobody is recognized, and each track has a number of its own."""
        self._selection = selection

    def track(self, frame: Frame) -> list[Face]:
        elapsed, self._time = max(abs(frame.time - self._time), 1e-3), frame.time
        shown = self._tracks.shown(self._now)
        self._now = now = self._now + elapsed
        scene = scene_of(frame)
        change = self._cuts.change(frame, scene, (track.fit.crop for track in shown), elapsed)
        fits = {track: fit_head(frame, track.expected(now)) for track in shown}
        if cut := change is Change.CUT or (change is Change.JOLT and _faces_changed(frame, fits)):
            self._schedule = DetectionSchedule(frame, scene, now)
            self._tracks.start_shot(_all_faces(frame, fits), now)
        else:
            _follow(fits, now)
            self._detect(frame, scene, now)
        # A head that snaps to profile or back restarts the tracks, but the shot goes on.
        self.at_cut = cut and (bool(shown and self._tracks.seen(now)) or not self._cuts.kept_backdrop)
        if self._selection == "all" and (count := len(self._tracks.seen(now))) > MAX_FACES:
            raise FootageError(
                f"The picture has {count} faces, and at most {MAX_FACES} are edited at once. "
                "Choose some with --faces."
            )
        for track in (shown := self._tracks.shown(now)):
            track.show(frame, now, elapsed, cut)
        numbered = self._selection == "numbered"
        faces = self._people.faces(shown, now, elapsed, cut) if numbered else [track.face for track in shown]
        self._eyes = {face.number: self._eyes.get(face.number, {}) for face in faces if not face.fresh}
        return [face for face in faces if face.presence]

    def refine(self, frame: Frame, face: Face) -> Face:
        eyes = self._eyes[face.number] = self._eyes.get(face.number) or eye_readers()
        return replace(face, mesh=closed(frame, face, eyes))

    def _detect(self, frame: Frame, scene: Pixels, now: float) -> None:
        missing = [track.expected(now) for track in self._tracks.lost(now, MISSING_SECONDS)]
        seen = [track.fit for track in self._tracks.seen(now)]
        crops = [fit.crop for fit in seen]
        if scans := self._schedule.scans(frame, scene, now, crops, missing):
            new = _admitted(frame, _new_fits(frame, scans, crops), seen)
            if new and len(seen + new) >= CROWD and self._schedule.take_crowd_search(now):
                new += _rest_of_crowd(frame, seen + new, seen + new)
            self._tracks.add(new, now)


def _follow(fits: dict[Track, Fit], now: float) -> None:
    crowded = {t for t in fits for other in fits if 0 < t.fit.crop.gap(other.fit.crop) < CROWDED_GAP}
    taken: list[Crop] = []
    # When two people cross, both meshes land on the one in front, which goes to whom it looks like.
    for track in sorted(fits, key=lambda t: t.cost(fits[t], now) if t in crowded else 0):
        fit = fits[track]
        if not track.believes(fit, now) or _is_behind(fit, taken):
            track.covered |= track in crowded
        else:
            taken.append(fit.crop)
            track.follow(fit, now, crowded=track in crowded)


def _is_behind(fit: Fit, taken: list[Crop]) -> bool:
    """Whether it is one of these faces over again, or a guess at one that they mostly hide."""
    unsure = fit.logit < SURE_LOGIT
    return any(fit.crop.overlaps(crop) or (unsure and fit.crop.gap(crop) < BEHIND_GAP) for crop in taken)


def _faces_changed(frame: Frame, fits: dict[Track, Fit]) -> bool:
    """Whether other faces have taken these ones' places. Something that covers them is no cut."""
    changed = [fit for t, fit in fits.items() if fit.colour_distance(t.fit) > UNCHANGED]
    sure = _sure(fits.values())
    return any(fit.logit > SURE_LOGIT for fit in changed) or (
        bool(changed) and any(fit.logit > SURE_LOGIT for fit in _new_fits(frame, [Scan()], sure))
    )


def _all_faces(frame: Frame, fits: dict[Track, Fit]) -> list[Fit]:
    # A flash or a sudden pan passes for a cut too, and must not lose a half-hidden face.
    # Anything else in an old place needs the detector's word: the mesh sees a face in half of one.
    kept = [f for t, f in fits.items() if f.logit >= KEPT_LOGIT and f.colour_distance(t.fit) < UNCHANGED]
    found = kept + _new_fits(frame, usual_scans(frame), _sure(kept))
    found = found or _new_fits(frame, sideways_scans(frame), [])
    faces = _admitted(frame, found, [])
    return faces + _rest_of_crowd(frame, faces, faces or found)


def _rest_of_crowd(frame: Frame, known: list[Fit], typical: list[Fit]) -> list[Fit]:
    scans = crowd_scans(frame, [fit.width for fit in typical])
    return _admitted(frame, _new_fits(frame, scans, _sure(known)), known)


def _sure(fits: Iterable[Fit]) -> list[Crop]:
    return [fit.crop for fit in fits if fit.logit > SURE_LOGIT]


def _new_fits(frame: Frame, scans: list[Scan], taken: list[Crop]) -> list[Fit]:
    large = (crop for crop in search(frame, scans) if crop.side >= smallest_width(frame))
    fits = (fit_head(frame, crop) for crop in large if not any(map(crop.overlaps, taken)))
    # The detector sees a profile in a nose and a chin either way up, so only an upright one is believed.
    upright = (fit for fit in fits if not fit.profile_share or math.cos(fit.crop.roll) > UPRIGHT)
    return [fit for fit in upright if fit.logit >= NEW_FACE_LOGIT]


def _admitted(frame: Frame, fits: list[Fit], known: list[Fit]) -> list[Fit]:
    """One fit for each new face that is large enough; settled, or its effect would creep into place."""
    distinct, taken = [], [fit.crop for fit in known]
    # The detector also fires on faces that are the wrong way up for it, so the best mesh decides.
    for fit in sorted(fits, key=lambda fit: -fit.logit - UPRIGHT_LOGIT * math.cos(fit.crop.roll)):
        if not _is_behind(fit, taken):
            distinct.append(fit_head(frame, fit.crop, SETTLED_DISTANCE))
            taken.append(fit.crop)
    if not distinct:
        return []
    limit = smallest_width(frame, [fit.width for fit in known + distinct])
    return [fit for fit in distinct if fit.width >= limit]
