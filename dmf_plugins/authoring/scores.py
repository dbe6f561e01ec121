"""How well adapters have learnt, kept in the project's `scores.toml` under each adapter's SHA-256."""

import msgspec
import tomlkit

from dmf_core.files import atomic_write, read_toml
from dmf_plugins.authoring.project import Project

SCORES_NAME = "scores.toml"
# Gains over drawing nothing, in dB. A PSNR alone flatters a faint effect.
LEAST_GAIN, GOOD_GAIN = 3.0, 9.0
LEAST_SHARE, GOOD_SHARE = 0.3, 0.55


class Score(msgspec.Struct, frozen=True, omit_defaults=True):
    psnr: float  # inside the effect, against what the creator gave
    untouched_psnr: float  # of the photos without the effect, over the same pixels
    measured_on: str
    reproduced: float | None = None  # of a look, which is judged by this share alone
    is_texture: bool = False  # if so, the share is of its shade and speckle, wherever each mark falls

    @property
    def failed(self) -> bool:
        return self._is_below(LEAST_GAIN, LEAST_SHARE)

    @property
    def poor(self) -> bool:
        return self._is_below(GOOD_GAIN, GOOD_SHARE)

    def _is_below(self, gain: float, share: float) -> bool:
        return self.psnr < self.untouched_psnr + gain if self.reproduced is None else self.reproduced < share

    def __str__(self) -> str:
        if self.reproduced is not None:
            what = "the marks' shade and speckle" if self.is_texture else "the edit"
            return f"{max(self.reproduced, 0):.0%} of {what} is reproduced on {self.measured_on}"
        if self.psnr == self.untouched_psnr == float("inf"):
            return f"no layer to score on {self.measured_on}"
        return (
            f"{self.psnr:.1f} dB inside the effect on {self.measured_on}, "
            f"where drawing nothing scores {self.untouched_psnr:.1f} dB"
        )

    @property
    def verdict(self) -> str:
        if self.failed:
            return f"It failed to learn the effect: {self}."
        return f"The result is poor: {self}." if self.poor else f"Score: {self}."


def read_scores(project: Project) -> dict[str, Score]:
    path = project.folder / SCORES_NAME
    return read_toml(path, dict[str, Score]) if path.exists() else {}


def write_scores(project: Project, scores: dict[str, Score]) -> None:
    with atomic_write(project.folder / SCORES_NAME) as draft:
        draft.write_text(tomlkit.dumps(msgspec.to_builtins(scores)), "utf-8")
