"""Track association: by its place, a detected face continues a lost track or starts a new one."""

from itertools import count

from dmf_plugins.tracker.networks import Fit
from dmf_plugins.tracker.track import Track

PLACE_SECONDS = 2.0  # how long a lost track's place is kept for it
SAME_PLACE, NEAR_PLACE = 0.5, 1.2  # in crops


class TrackAssociation:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._numbers = count(1)

    def seen(self, now: float) -> list[Track]:
        return [track for track in self._tracks if track.seen == now]

    def lost(self, now: float, within: float = PLACE_SECONDS) -> list[Track]:
        return [track for track in self._tracks if now - within < track.seen < now]

    def shown(self, now: float) -> list[Track]:
        """Those that are seen, or still held or fading."""
        return [track for track in self._tracks if track.seen == now or track.face.presence]

    def start_shot(self, fits: list[Fit], now: float) -> None:
        """A flash passes for a cut too, so a face that is still in its place keeps its track."""
        self._associate(fits, now, SAME_PLACE)
        self._tracks = self.seen(now)
        for track in self._tracks:
            track.start_shot()

    def add(self, fits: list[Fit], now: float) -> None:
        self._associate(fits, now, NEAR_PLACE)
        self._tracks = [t for t in self._tracks if now - t.seen < PLACE_SECONDS or t.face.presence]

    def _associate(self, fits: list[Fit], now: float, reach: float) -> None:
        pairs = [(t, fit) for t in self.lost(now) for fit in fits if t.distance(fit.crop, now) < reach]
        new = sorted(fits, key=lambda fit: fit.crop.centre[0])
        for track, fit in sorted(pairs, key=lambda pair: pair[0].cost(pair[1], now)):
            if fit in new and track.seen < now:
                track.find_again(fit, now)
                new.remove(fit)
        self._tracks += [Track(next(self._numbers), fit, now) for fit in new]
