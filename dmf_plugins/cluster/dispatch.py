"""Sending files to workers, and collecting what became of each."""

from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

from dmf_core import DmfError, OutputOptions
from dmf_core.jobs import Outcome, PortableEditor
from dmf_plugins.cluster.task import Recipe, edit
from dmf_plugins.shared.extras import need_extra

Job = tuple[Path, Path]


def edit_on_dask(
    editor: PortableEditor, jobs: Sequence[Job], options: OutputOptions, where: str | int
) -> Generator[Outcome, None, None]:
    need_extra("cluster", "A cluster", "distributed", "cryptography")
    from distributed import KilledWorker, as_completed

    from dmf_plugins.cluster.connection import connected, local

    if not jobs:
        return
    recipe = Recipe.of(editor)
    with connected(where) if isinstance(where, str) else local(min(where, len(jobs))) as client:

        def submit(job: Job) -> Any:
            return client.submit(edit, recipe, *(path.absolute() for path in job), options, pure=False)

        futures, suspects = {submit(job): job for job in jobs}, []
        for future in as_completed(futures, loop=client.loop):
            if future.status == "error" and isinstance(future.exception(), KilledWorker):
                suspects.append(futures[future])
            else:
                yield _outcome(future, *futures[future])
            future.release()  # or Dask would do the file again if its worker died later
        # Dask blames a crash on every file that the worker held, so each gets a turn alone.
        for job in suspects:
            yield _outcome(submit(job), *job)


def _outcome(future: Any, source: Path, output: Path) -> Outcome:
    from distributed import KilledWorker

    try:
        return replace(future.result(), source=source, output=output)
    except DmfError as error:
        return error
    except KilledWorker:
        return DmfError(f"Every worker that took {source} crashed or ran out of memory")
    except CancelledError as error:
        raise DmfError("Lost the scheduler. Run the command again to go on where it stopped.") from error
    except Exception as error:
        return DmfError(f"A worker failed on {source}: {error!r}")
