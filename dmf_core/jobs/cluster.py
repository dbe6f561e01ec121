"""Handing many files to whichever plugin runs a cluster."""

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Protocol

from dmf_core.effects.choice import Choice
from dmf_core.errors import DmfError
from dmf_core.interfaces import FrameEditor, Outcome, OutputOptions
from dmf_core.plugins import call_each
from dmf_core.settings import Settings

MAX_WORKERS = 256


class PortableEditor(FrameEditor, Protocol):
    """An `Editor`, which a worker can make again from these."""

    choices: list[Choice]
    settings: Settings


class Cluster(Protocol):
    def __call__(
        self,
        editor: PortableEditor,
        jobs: Sequence[tuple[Path, Path]],
        options: OutputOptions,
        where: str | int,
    ) -> Generator[Outcome, None, None]:
        """`where` is a scheduler's address, or a number of workers to start on this machine."""


def edit_on_cluster(
    editor: PortableEditor,
    jobs: Sequence[tuple[Path, Path]],
    options: OutputOptions | None = None,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
) -> Generator[Outcome, None, None]:
    """One outcome for each (source, output) pair, as they finish. A bad file does not stop the rest."""
    if (scheduler is None) == (workers is None):
        raise DmfError("Give either --scheduler or --workers.")
    if scheduler == "":  # Dask would start a cluster of its own, with a dashboard open to all
        raise DmfError("The scheduler's address is empty.")
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise DmfError(f"The workers must be from 1 to {MAX_WORKERS}, not {workers}.")
    clusters: list[Cluster] = call_each("dmf_cluster", lambda cluster: cluster)
    if not clusters:
        raise DmfError("No plugin that runs a cluster is installed.")
    return clusters[-1](editor, jobs, options or OutputOptions(), workers or scheduler or "")
