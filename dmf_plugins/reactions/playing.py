"""Turns a trigger into how far a part has come out, and into its animation's phase."""

from dmf_core.effects.manifest import Response

# The model takes a phase for a loop, so an animation that plays once uses only this much of one.
ONCE_SPAN = 0.5
PLAYS_ONCE = ("play", "play-and-hold")
SECONDS = {"show": 0.08, "grow": 0.2}
BACK_SPEED = 2  # a held animation plays back this much faster
FRAME_RATE = 60  # at which an animation's layers are drawn and kept
FADE = 0.1  # the share of a held animation over which it fades in


def phase_at(progress: float) -> float:
    """It runs backwards, so that phase 0, at which a part is measured and pictured, is its last frame."""
    return ONCE_SPAN * (1 - progress)


def progress_at(phase: float) -> float:
    return max(1 - phase / ONCE_SPAN, 0)


class Player:
    """One part on one face. In its first frame, as on a photo, it is already where the trigger leads."""

    def __init__(self, does: Response, period: float) -> None:
        self._does, self._seconds = does, SECONDS.get(does, period)
        self._time: float | None = None
        self._was_on = False
        self._progress = 0.0

    def advance(self, time: float, is_on: bool | None) -> None:
        """A part without a trigger is always out."""
        if self._time is None or is_on is None:
            self._progress = 0.0 if is_on is False else 0.5 if self._does == "play" else 1.0
        else:
            self._progress = self._next(abs(time - self._time) / max(self._seconds, 1e-3), is_on)
        self._time, self._was_on = time, bool(is_on)

    def _next(self, step: float, is_on: bool) -> float:
        if self._does == "play":
            is_playing = self._progress > 0 or (is_on and not self._was_on)
            return self._progress + step if is_playing and self._progress + step <= 1 else 0.0
        back = BACK_SPEED if self._does == "play-and-hold" else 1
        return min(max(self._progress + (step if is_on else -back * step), 0), 1)

    @property
    def opacity(self) -> float:
        if self._does == "play":
            return float(self._progress > 0)
        return self._progress if self._does == "show" else min(self._progress / FADE, 1)

    @property
    def size(self) -> float:
        """It slows down towards its full size."""
        return max(1 - (1 - self._progress) ** 2, 0.05) if self._does == "grow" else 1.0

    @property
    def phase(self) -> float | None:
        steps = max(round(self._seconds * FRAME_RATE), 1)
        return phase_at(round(self._progress * steps) / steps) if self._does in PLAYS_ONCE else None
