"""TL-ID and TG-ID: how alike two frames of the edit are, against how alike they are in the source."""

import numpy as np

MAX_FRAMES = 2048  # TG-ID takes all pairs, so a longer video is thinned evenly
MIN_SIMILARITY = 0.1  # a ratio to less than this would be noise


def ratios(edited: np.ndarray, source: np.ndarray) -> np.ndarray:
    """The paper's R from similarities; NaN where the source's face is unlike itself."""
    return np.where(source >= MIN_SIMILARITY, edited / np.maximum(source, MIN_SIMILARITY), np.nan)


class Identity:
    """Takes one face's embeddings frame by frame, in bounded memory."""

    def __init__(self) -> None:
        self._kept: list[np.ndarray] = []
        self._last = np.zeros((2, 1))
        self._count, self._stride = 0, 1

    def add(self, source: np.ndarray, edited: np.ndarray) -> float:
        """Gives R against the frame added before."""
        last, self._last = self._last, np.stack([source, edited])
        if self._count % self._stride == 0:
            self._kept.append(self._last)
        if len(self._kept) > MAX_FRAMES:
            self._kept, self._stride = self._kept[::2], self._stride * 2
        self._count += 1
        in_source, in_edit = (last * self._last).sum(1)
        return float(ratios(in_edit, in_source))

    def tg_id(self) -> float:
        source, edited = np.stack(self._kept, axis=1)
        pairs = ratios(edited @ edited.T, source @ source.T)
        np.fill_diagonal(pairs, np.nan)
        return mean_of(pairs)


def mean_of(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Of those that are known; NaN if none is."""
    known = ~np.isnan(values)
    if not known.any():
        return np.nan
    return float(np.average(values[known].astype(float), weights=None if weights is None else weights[known]))
