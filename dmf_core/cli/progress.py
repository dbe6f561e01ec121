"""A progress bar on stderr."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from dmf_core.cli.output import printable

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """Gives `show(stage, done, total=1)`; a new stage starts the bar and its estimate afresh."""

    def show(stage: object, done: float, total: float | None = 1) -> None:
        if not (bar := started()).tasks or bar.tasks[0].description != printable(stage):
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(printable(stage), total=total, completed=int(done))
        bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        started = cache(lambda: stack.enter_context(_new_bar()))  # rich is slow to import
        yield show


def _new_bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = label, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    console = Console(stderr=True)
    bar = progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False
    )
    bar.disable = not console.is_terminal
    return bar
