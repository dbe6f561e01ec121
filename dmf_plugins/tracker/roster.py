"""Gives faces their numbers, and gives a known face its number back."""

from dmf_core.errors import DmfError
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_plugins.tracker.networks import Fit
from dmf_plugins.tracker.search import MIN_WIDTH_SHARE, smallest_width
from dmf_plugins.tracker.track import Track

MAX_FACES = 64
PLACE_SECONDS = 2.0  # how long a lost face's place is kept for it
SAME_PLACE, NEAR_PLACE = 0.5, 1.2  # in crops
# The unlikeness up to which a face takes a known number: anywhere, in its place at a cut, and near it.
ALIKE, ALIKE_IN_PLACE, ALIKE_NEARBY = 0.08, 0.16, 0.4


class Roster:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._numbers_given = 0

    def seen(self, now: float) -> list[Track]:
        return [track for track in self._tracks if track.seen == now]

    def lost(self, now: float) -> list[Track]:
        return [track for track in self._tracks if track.seen < now]

    def shown(self, now: float) -> list[Track]:
        """Those that are seen, or still held or fading."""
        return [track for track in self._tracks if track.seen == now or track.face.presence]

    def start_shot(self, frame: Frame, fits: list[Fit], now: float) -> None:
        matches = self._matches(fits, now, at_cut=True)
        for track in self._tracks:
            track.leave_shot()
        self._number(frame, fits, matches, now)

    def add(self, frame: Frame, fits: list[Fit], now: float) -> None:
        self._number(frame, fits, self._matches(fits, now, at_cut=False), now)

    def _matches(self, fits: list[Fit], now: float, at_cut: bool) -> dict[Fit, Track]:
        """The lost tracks that these faces continue, the surest first."""
        pairs = [(t, fit) for t in self.lost(now) for fit in fits if _may_be(t, fit, now, at_cut)]
        matches: dict[Fit, Track] = {}
        for track, fit in sorted(pairs, key=lambda pair: pair[0].doubt(pair[1], now)):
            if fit not in matches and track not in matches.values():
                matches[fit] = track
        return matches

    def _number(self, frame: Frame, fits: list[Fit], matches: dict[Fit, Track], now: float) -> None:
        for fit, track in matches.items():
            track.find_again(fit, now)
        new = _admitted(frame, [fit for fit in fits if fit not in matches], MAX_FACES - len(self.seen(now)))
        for fit in sorted(new, key=lambda fit: fit.crop.centre[0]):
            self._numbers_given += 1
            self._tracks.append(Track(self._numbers_given, fit, now))
        for forgotten in sorted(self.lost(now), key=lambda track: -track.seen)[MAX_FACES:]:
            self._tracks.remove(forgotten)


def _may_be(track: Track, fit: Fit, now: float, at_cut: bool) -> bool:
    reach, limit = (SAME_PLACE, ALIKE_IN_PLACE) if at_cut else (NEAR_PLACE, ALIKE_NEARBY)
    if track.is_recent(now, PLACE_SECONDS) and track.distance(fit.crop, now) < reach:
        return track.unlikeness(fit) < limit or track.has_shape(fit)
    return track.unlikeness(fit) < ALIKE


def _admitted(frame: Frame, fits: list[Fit], room: int) -> list[Fit]:
    """Those that are large enough. A far crowd is cut short, and a near one refused."""
    widths = {fit: Face(fit.mesh).pose.scale for fit in fits}
    large = sorted((fit for fit in fits if widths[fit] >= smallest_width(frame)), key=lambda f: -widths[f])
    room = max(room, 0)
    if large[room:] and widths[large[room]] >= MIN_WIDTH_SHARE * min(frame.width, frame.height):
        raise DmfError(f"The picture has more than the limit of {MAX_FACES} faces.")
    return large[:room]
