"""What a backbone provides so that `dmf effects train` can train its adapters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from dmf_core.effects.effect import Effect
from dmf_core.frame import Pixels

MAX_ANGLES = (1.15, 0.65, 0.8)  # yaw, pitch and roll that adapters are taught; steeper ones are held there

Options = Mapping[str, Any]  # a command's options by their Python names, as `learning_rate`


class Example(NamedTuple):
    """A levelled square around a face, without the effect and with it."""

    before: Pixels
    after: Pixels
    variant: str | None


class TrainingData(Protocol):
    def examples(self, count: int, size: int) -> Sequence[Example]:
        """The art on `count` faces, or up to `count` of the creator's pairs, `size` pixels wide."""


@dataclass(frozen=True)
class TrainingJob:
    effect: Effect
    data: TrainingData
    options: Options
    checkpoints: Path  # a folder that is kept until the adapter is stored, and given again on resuming
    progress: Callable[[str, float], None]
    notify: Callable[[str], None]


@dataclass(frozen=True)
class TrainedAdapter:
    base: str
    save: Callable[[Path], None]
    steps: int
    examples: int
    manifest: Mapping[str, object] = field(default_factory=dict)  # `variants`, `period` and `chart`, if any
    parts: Sequence["TrainedAdapter"] = ()  # for further charts, each with its `period` and `chart`


class Trainer(Protocol):
    @property
    def options(self) -> Options:
        """The options of `dmf effects train` that it takes, with their defaults. Others are refused."""

    def train(self, job: TrainingJob) -> TrainedAdapter | None:
        """It writes only in `job.checkpoints`. Of several processes, all but one give None."""


@runtime_checkable
class BaseTrainer(Protocol):
    """A trainer that also serves `dmf base train`."""

    @property
    def base_options(self) -> Options: ...

    def train_base(
        self,
        folder: Path,
        options: Options,
        progress: Callable[[str, float], None],
        notify: Callable[[str], None],
    ) -> Sequence[str]:
        """Write the model to `options["output"]`, and give the lines to print."""
