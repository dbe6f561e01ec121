"""Follows faces from frame to frame: the mesh on every frame, the detector now and then."""

from dmf_core.errors import DmfError
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.light import scene_of
from dmf_plugins.tracker.cuts import CutFinder
from dmf_plugins.tracker.lookout import Lookout
from dmf_plugins.tracker.networks import Crop, Fit, fit_mesh
from dmf_plugins.tracker.search import (
    MIN_WIDTH_SHARE,
    search,
    sideways_tiles,
    smallest_width,
    usual_looks,
)
from dmf_plugins.tracker.track import Track

MAX_FACES = 64
NEW_FACE_ODDS, KEPT_FACE_ODDS = 3.0, -1.0  # log odds from the mesh network
MISSING_SECONDS, PLACE_SECONDS = 1.0, 2.0  # how long a lost face is looked for, and keeps its place
CROWDED_GAP, SAME_PLACE, NEAR_PLACE = 0.7, 0.5, 1.2  # in crops
# The unlikeness up to which a face takes a known number: anywhere, in its place at a cut, and near it.
ALIKE, ALIKE_IN_PLACE, ALIKE_NEARBY = 0.11, 0.17, 0.4
UNLIKENESS_OF_A_CROP = 0.05  # weighs distance against appearance


class MeshTracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._cuts, self._numbers_given = CutFinder(), 0
        self._time = self._now = 0.0  # the video's clock, and ours, which only runs forwards

    def track(self, frame: Frame) -> list[Face]:
        elapsed, self._time = max(abs(frame.time - self._time), 1e-3), frame.time
        shown = [track for track in self._tracks if track.face.presence or track.seen == self._now]
        self._now += elapsed
        scene = scene_of(frame)
        if cut := self._cuts.is_cut(frame, scene, (track.fit.crop for track in shown), elapsed):
            self._lookout = Lookout(frame, scene, self._now)
            self._start_shot(frame, shown)
        else:
            self._follow(frame, shown)
            missing = [t.expected(self._now) for t in self._lost() if self._is_recent(t, MISSING_SECONDS)]
            seen = [track.fit.crop for track in self._seen()]
            if looks := self._lookout.looks(frame, scene, self._now, seen, missing):
                self._number(frame, self._found(frame, search(frame, looks)))
        for track in self._tracks:
            if track.seen == self._now or track.face.presence:
                track.show(frame, self._now, elapsed, cut)
        return [track.face for track in self._tracks if track.face.presence]

    def _start_shot(self, frame: Frame, shown: list[Track]) -> None:
        # A flash or a jolt passes for a cut too, and must not lose a half-hidden face.
        fits = [(track, fit_mesh(frame, track.expected(self._now))) for track in shown]
        kept = [fit for t, fit in fits if fit.odds >= KEPT_FACE_ODDS and t.unlikeness(fit) < ALIKE]
        others = [fit for _, fit in fits if fit.odds >= NEW_FACE_ODDS]
        found = self._found(frame, search(frame, usual_looks(frame)), kept + others)
        found = found or self._found(frame, search(frame, sideways_tiles(frame)))
        self._number(frame, found, at_cut=True)

    def _follow(self, frame: Frame, tracks: list[Track]) -> None:
        fits = {track: fit_mesh(frame, track.expected(self._now)) for track in tracks}
        crowded = {t for t in tracks for other in tracks if 0 < t.fit.crop.gap(other.fit.crop) < CROWDED_GAP}
        taken: list[Crop] = []
        # When two people cross, both meshes land on the one in front, which goes to whom it looks like.
        for track in sorted(tracks, key=lambda t: self._doubt(t, fits[t], False) if t in crowded else 0):
            fit = fits[track]
            if fit.odds < KEPT_FACE_ODDS or any(map(fit.crop.overlaps, taken)):
                track.covered |= track in crowded
                continue
            taken.append(fit.crop)
            track.see(fit, self._now, followed=True)
            if track not in crowded:
                track.remember_appearance(self._now)

    def _found(self, frame: Frame, crops: list[Crop], known: list[Fit] | None = None) -> list[Fit]:
        """One fit for each face that is not being followed."""
        smallest, taken, found = smallest_width(frame), [t.fit.crop for t in self._seen()], []
        free = [crop for crop in crops if crop.side >= smallest and not any(map(crop.overlaps, taken))]
        fits = [fit for crop in free if (fit := fit_mesh(frame, crop)).odds >= NEW_FACE_ODDS]
        # The detector also fires on faces that are the wrong way up for it, so the best mesh decides.
        for fit in sorted(fits + (known or []), key=lambda fit: -fit.odds):
            if not any(map(fit.crop.overlaps, taken)):
                taken.append(fit.crop)
                found.append(fit)
        return found

    def _number(self, frame: Frame, fits: list[Fit], at_cut: bool = False) -> None:
        """Known faces get their numbers back, the surest first; the others get new ones from the left."""
        pairs = [(t, fit) for t in self._lost() for fit in fits if self._may_be(t, fit, at_cut)]
        pairs.sort(key=lambda pair: self._doubt(*pair))
        for track in self._tracks * at_cut:
            track.leave_shot()
        for track, fit in pairs:
            if track.seen < self._now and any(fit is other for other in fits):
                track.see(fit, self._now, followed=False)
                fits = [other for other in fits if other is not fit]
        for fit in sorted(self._admitted(frame, fits), key=lambda fit: fit.crop.centre[0]):
            self._numbers_given += 1
            self._tracks.append(Track(self._numbers_given, fit, self._now))
        for forgotten in sorted(self._lost(), key=lambda track: -track.seen)[MAX_FACES:]:
            self._tracks.remove(forgotten)

    def _admitted(self, frame: Frame, fits: list[Fit]) -> list[Fit]:
        """Those that are large enough. A far crowd is cut short, and a near one refused."""
        widths = sorted(((Face(fit.mesh).pose.scale, fit) for fit in fits), key=lambda pair: -pair[0])
        widths = [(width, fit) for width, fit in widths if width >= smallest_width(frame)]
        room = max(MAX_FACES - len(self._seen()), 0)
        if widths[room:] and widths[room][0] >= MIN_WIDTH_SHARE * min(frame.width, frame.height):
            raise DmfError(f"The picture has more than the limit of {MAX_FACES} faces.")
        return [fit for _, fit in widths[:room]]

    def _may_be(self, track: Track, fit: Fit, at_cut: bool) -> bool:
        reach, limit = (SAME_PLACE, ALIKE_IN_PLACE) if at_cut else (NEAR_PLACE, ALIKE_NEARBY)
        in_place = self._is_recent(track, PLACE_SECONDS) and track.distance(fit.crop, self._now) < reach
        return track.unlikeness(fit) < (limit if in_place else ALIKE)

    def _doubt(self, track: Track, fit: Fit, lately: bool = True) -> float:
        distance = min(fit.crop.distance(track.expected(self._now)), 2 * NEAR_PLACE)
        return track.unlikeness(fit, lately=lately) + UNLIKENESS_OF_A_CROP * distance

    def _is_recent(self, track: Track, seconds: float) -> bool:
        return track.in_shot and self._now - track.seen < seconds

    def _seen(self) -> list[Track]:
        return [track for track in self._tracks if track.seen == self._now]

    def _lost(self) -> list[Track]:
        return [track for track in self._tracks if track.seen < self._now]
