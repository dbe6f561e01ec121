"""Numbers people rather than tracks: a track can slide onto a stranger, and one person has many tracks."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from weakref import WeakKeyDictionary

from dmf_core.face import Face
from dmf_plugins.tracker.gallery import SAME_PERSON, Gallery
from dmf_plugins.tracker.networks import SURE_LOGIT, Fit
from dmf_plugins.tracker.track import HOLD_SECONDS, Track

# The change detector, which spares the embedder. A change is one less the correlation of two textures.
JUMP = 0.1  # from one frame to the next
DRIFT, DRIFT_SECONDS = 0.05, 0.2  # since the last check; a smaller drift is checked later in proportion
# A view joins the gallery this much later, or each step of a dissolve would vouch for the next.
PROBATION_SECONDS = 3.0
# A face that matches nobody gets a new number once its mesh is this sure, or after a wait.
TELLING_LOGIT, WAIT_SECONDS, UNSURE_WAIT_SECONDS = 18.0, 0.5, 2.0
MAX_PEOPLE = 2000  # remembered; the longest absent are forgotten first


class _Claim:
    """A track's hold on a person."""

    def __init__(self, person: Gallery, fit: Fit, now: float) -> None:
        self.person, person.seen = person, now
        self._last, self._checked, self._checked_time = fit, fit, now
        self._on_probation: deque[tuple[float, Fit]] = deque()

    def holds(self, fit: Fit, now: float, interrupted: bool, absent: Sequence[Gallery]) -> bool:
        broken = interrupted or now - self.person.seen > HOLD_SECONDS
        # An unsure face is too hidden to judge, so its track is trusted until it clears.
        if broken or fit.logit > SURE_LOGIT:
            broken |= bool(1 - fit.texture @ self._last.texture > JUMP)
            drift = min(1 - fit.texture @ self._checked.texture, DRIFT) * (now - self._checked_time)
            if broken or drift >= DRIFT * DRIFT_SECONDS:
                if not self._passes(fit, broken, absent):
                    return False
                self._learn(fit, now)
            self._last = fit
        self.person.seen = now
        return True

    def _passes(self, fit: Fit, broken: bool, absent: Sequence[Gallery]) -> bool:
        if self.person.similarity(fit) >= SAME_PERSON:
            return True
        if not self.person.allows(fit) or any(other.similarity(fit) >= SAME_PERSON for other in absent):
            return False
        recent = [self._last, *(view for _, view in self._on_probation)]
        return not broken or any(view.embedding @ fit.embedding >= SAME_PERSON for view in recent)

    def _learn(self, fit: Fit, now: float) -> None:
        self._checked, self._checked_time = fit, now
        if fit.logit > SURE_LOGIT:
            self._on_probation.append((now, fit))
        while self._on_probation and now - self._on_probation[0][0] >= PROBATION_SECONDS:
            self.person.add(self._on_probation.popleft()[1])


class Reidentifier:
    def __init__(self) -> None:
        self._people: list[Gallery] = []
        self._claims: WeakKeyDictionary[Track, _Claim] = WeakKeyDictionary()
        self._unverified: WeakKeyDictionary[Track, float] = WeakKeyDictionary()  # share of the wait
        self._numbers = count(1)

    def faces(self, tracks: Sequence[Track], now: float, elapsed: float, cut: bool) -> list[Face]:
        """The tracks' faces, under their people's numbers. An unverified face is left out."""
        seen = [track for track in tracks if track.seen == now]
        self._verify(seen, now, elapsed, cut)
        # A profile can't be recognized, so it gets a number only while nobody known is missing.
        is_missing = any(person.seen < now for person in self._people)
        unknown = [
            track for track in seen if track in self._unverified and not (track.in_profile and is_missing)
        ]
        if unknown:
            self._identify(unknown, now, cut)
        faces = []
        for track in tracks:
            if track in self._claims and track not in self._unverified:
                number = self._claims[track].person.number
                faces.append(replace(track.face, number=number, fresh=track.face.fresh or track in unknown))
            else:
                track.hide()
        return sorted(faces, key=lambda face: face.number)

    def _verify(self, tracks: list[Track], now: float, elapsed: float, cut: bool) -> None:
        present = {self._claims[track].person for track in tracks if track in self._claims}
        absent = [person for person in self._people if person not in present]
        for track in tracks:
            claim = self._claims.get(track)
            if claim and claim.holds(track.fit, now, cut or track in self._unverified, absent):
                self._unverified.pop(track, None)
            else:
                wait = WAIT_SECONDS if track.fit.logit > SURE_LOGIT else UNSURE_WAIT_SECONDS
                self._unverified[track] = (
                    self._unverified.get(track, 0) + (not track.in_profile) * elapsed / wait
                )

    def _identify(self, tracks: list[Track], now: float, cut: bool) -> None:
        """Gives each the likeliest absent person, or a new one, unless a better view is worth the wait."""
        self._people = sorted(self._people, key=lambda person: -person.seen)[:MAX_PEOPLE]
        absent = [person for person in self._people if person.seen < now]
        pairs = [(person.similarity(track.fit), track, person) for track in tracks for person in absent]
        for similarity, track, person in sorted(pairs, key=lambda pair: -pair[0]):
            if similarity >= SAME_PERSON and track in self._unverified and person.seen < now:
                self._claim(track, person, now)
        final = cut or all(person.seen == now for person in absent)
        for track in sorted(tracks, key=lambda track: track.fit.crop.centre[0]):
            telling = final or (track.fit.logit >= TELLING_LOGIT and not track.crowded)
            if track in self._unverified and (telling or self._unverified[track] >= 1):
                self._people.append(Gallery(next(self._numbers), track.fit, now))
                self._claim(track, self._people[-1], now)

    def _claim(self, track: Track, person: Gallery, now: float) -> None:
        for other in [other for other, claim in self._claims.items() if claim.person is person]:
            del self._claims[other]
        self._claims[track] = _Claim(person, track.fit, now)
        del self._unverified[track]
