"""Follows faces from frame to frame: the mesh on every frame, the detector now and then."""

from dataclasses import replace

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.light import scene_of
from dmf_plugins.tracker.appearance import unlikeness
from dmf_plugins.tracker.closing import closed
from dmf_plugins.tracker.cuts import Change, CutFinder
from dmf_plugins.tracker.lookout import Lookout
from dmf_plugins.tracker.networks import SETTLED_DISTANCE, SURE_ODDS, Crop, Fit, fit_mesh
from dmf_plugins.tracker.roster import Roster
from dmf_plugins.tracker.search import (
    Look,
    search,
    sideways_tiles,
    smallest_width,
    usual_looks,
)
from dmf_plugins.tracker.track import KEPT_ODDS, Track

NEW_FACE_ODDS = 3.0  # log odds from the mesh network
MISSING_SECONDS = 1.0  # how long a lost face is looked for
CROWDED_GAP, BEHIND_GAP = 0.7, 0.45  # in crops
UNCHANGED = 0.07  # the unlikeness of one face from frame to frame


class MeshTracker:
    def __init__(self) -> None:
        self._roster, self._cuts = Roster(), CutFinder()
        self._time = self._now = 0.0  # the video's clock, and ours, which only runs forwards

    def track(self, frame: Frame) -> list[Face]:
        elapsed, self._time = max(abs(frame.time - self._time), 1e-3), frame.time
        shown = self._roster.shown(self._now)
        self._now = now = self._now + elapsed
        scene = scene_of(frame)
        change = self._cuts.change(frame, scene, (track.fit.crop for track in shown), elapsed)
        fits = {track: fit_mesh(frame, track.expected(now)) for track in shown}
        if cut := change is Change.CUT or (change is Change.JOLT and _faces_changed(frame, fits)):
            self._lookout = Lookout(frame, scene, now)
            self._roster.start_shot(frame, _all_faces(frame, fits), now)
        else:
            _follow(fits, now)
            missing = [t.expected(now) for t in self._roster.lost(now) if t.is_recent(now, MISSING_SECONDS)]
            seen = [track.fit.crop for track in self._roster.seen(now)]
            if looks := self._lookout.looks(frame, scene, now, seen, missing):
                self._roster.add(frame, _distinct(frame, _new_fits(frame, looks, seen), seen), now)
        for track in (shown := self._roster.shown(now)):
            track.show(frame, now, elapsed, cut)
        return [track.face for track in shown if track.face.presence]

    def refine(self, frame: Frame, face: Face) -> Face:
        return replace(face, mesh=closed(frame, face))


def _follow(fits: dict[Track, Fit], now: float) -> None:
    crowded = {t for t in fits for other in fits if 0 < t.fit.crop.gap(other.fit.crop) < CROWDED_GAP}
    taken: list[Crop] = []
    # When two people cross, both meshes land on the one in front, which goes to whom it looks like.
    for track in sorted(fits, key=lambda t: t.doubt(fits[t], now, lately=False) if t in crowded else 0):
        fit = fits[track]
        if not track.believes(fit, now) or _is_behind(fit, taken):
            track.covered |= track in crowded
        else:
            taken.append(fit.crop)
            track.follow(fit, now, crowded=track in crowded)


def _is_behind(fit: Fit, taken: list[Crop]) -> bool:
    """Whether it is one of these faces over again, or a guess at one that they mostly hide."""
    doubtful = fit.odds < SURE_ODDS
    return any(fit.crop.overlaps(crop) or (doubtful and fit.crop.gap(crop) < BEHIND_GAP) for crop in taken)


def _faces_changed(frame: Frame, fits: dict[Track, Fit]) -> bool:
    """Whether other faces have taken these ones' places. Something that covers them is no cut."""
    changed = [fit for t, fit in fits.items() if unlikeness(fit.appearance, [t.fit.appearance]) > UNCHANGED]
    sure = [fit.crop for fit in fits.values() if fit.odds > SURE_ODDS]
    return any(fit.odds > SURE_ODDS for fit in changed) or (
        bool(changed) and any(fit.odds > SURE_ODDS for fit in _new_fits(frame, [Look()], sure))
    )


def _all_faces(frame: Frame, fits: dict[Track, Fit]) -> list[Fit]:
    # A flash or a sudden pan passes for a cut too, and must not lose a half-hidden face.
    # Anything else in an old place needs the detector's word: the mesh sees a face in half of one.
    kept = [fit for track, fit in fits.items() if fit.odds >= KEPT_ODDS and track.unlikeness(fit) < UNCHANGED]
    found = kept + _new_fits(frame, usual_looks(frame), [fit.crop for fit in kept if fit.odds > SURE_ODDS])
    return _distinct(frame, found or _new_fits(frame, sideways_tiles(frame), []), [])


def _new_fits(frame: Frame, looks: list[Look], taken: list[Crop]) -> list[Fit]:
    large = (crop for crop in search(frame, looks) if crop.side >= smallest_width(frame))
    fits = (fit_mesh(frame, crop) for crop in large if not any(map(crop.overlaps, taken)))
    return [fit for fit in fits if fit.odds >= NEW_FACE_ODDS]


def _distinct(frame: Frame, fits: list[Fit], taken: list[Crop]) -> list[Fit]:
    """One fit for each face, settled, or the effect would creep into place over its first frames."""
    distinct: list[Fit] = []
    # The detector also fires on faces that are the wrong way up for it, so the best mesh decides.
    for fit in sorted(fits, key=lambda fit: -fit.odds):
        if not _is_behind(fit, taken + [other.crop for other in distinct]):
            distinct.append(fit)
    return [fit_mesh(frame, fit.crop, SETTLED_DISTANCE) for fit in distinct]
