"""One numbered person, as the embeddings of the views that are known to be theirs."""

from functools import cached_property

import numpy as np

from dmf_plugins.tracker.networks import Fit

# Cosine similarities, chosen with benchmarks/identity.py.
SAME_PERSON = 0.95  # between two shots
UNCHANGED_PERSON = 0.93  # along an unbroken track, whose continuity is evidence too
KNOWN_VIEW = 0.98  # a view this like a kept one adds nothing
# A hand, blur or a turn lowers both the mesh's logit and the similarity.
CLEAR_LOGIT, SIMILARITY_PER_LOGIT = 22.0, 0.004
MAX_VIEWS = 24


class Gallery:
    def __init__(self, number: int, first: Fit, now: float) -> None:
        self.number, self.seen = number, now
        self._first, self._best_logit = first, first.logit

    @cached_property
    def _views(self) -> list[np.ndarray]:
        """Put off, since in a photo there is nobody to compare with."""
        return [self._first.embedding]

    def similarity(self, fit: Fit) -> float:
        return float(np.max(self._views @ fit.embedding))

    def allows(self, fit: Fit) -> bool:
        """Whether a track that has been this person's may still be."""
        shortfall = max(CLEAR_LOGIT - min(fit.logit, self._best_logit), 0)
        return self.similarity(fit) >= UNCHANGED_PERSON - SIMILARITY_PER_LOGIT * shortfall

    def add(self, fit: Fit) -> None:
        self._best_logit = max(self._best_logit, fit.logit)
        if self.similarity(fit) < KNOWN_VIEW:
            self._views.append(fit.embedding)
            del self._views[1 : 1 - MAX_VIEWS]
