"""Something that jobs make for a visitor: a preview, a render or a trained effect."""

import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from dmf_core import DmfError
from dmf_plugins.studio.jobs import FULL, Cancelled, Job, Queue
from dmf_plugins.studio.wording import for_page
from dmf_plugins.studio.workspace import Workspace, discard

Shown = dict[str, Any]  # goes to the page as JSON
Work = Callable[[Job], Shown]


class Product:
    """The last one made stays, with its files, until a later job succeeds. Change it in `changing` only."""

    def __init__(self, workspace: Workspace, queue: Queue) -> None:
        self._workspace, self._queue = workspace, queue
        self._job: Job | None = None
        self._turn: Future[None] = Future()
        self._made: tuple[Job, Shown] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._job and self._job.busy)

    def follow(self, key: object, work: Work) -> None:
        """Start, unless the latest job had that key."""
        job = self._job
        if not job or job.key != key or job.status == "cancelled" or job.problem == FULL:
            self.start(key, work)

    def start(self, key: object, work: Work) -> None:
        self.cancel()
        job = Job(key, self._workspace.new_folder(), self._announce)
        try:
            self._turn = self._queue.add(lambda: self._run(job, work))
        except DmfError as error:
            job.status, job.problem = "failed", str(error)
            discard(job.folder)
        self._job = job

    def cancel(self) -> None:
        if self._job and self._job.busy:
            self._job.cancel()
            if self._turn.cancel():
                discard(self._job.folder)

    def clear(self) -> None:
        self.cancel()
        self._replace(None)
        self._job = None

    def shown(self, key: object) -> Shown:
        """`key` is what the page asks for now. What was made for another is not `current`."""
        job, made = self._job, self._made
        shown: Shown = {"made": made and {**made[1], "current": made[0].key == key}, "busy": self.busy}
        # How an earlier request ended says nothing about this one.
        if job and (job.busy or job.key == key):
            shown |= {name: vars(job)[name] for name in ("status", "stage", "percent", "problem")}
        return shown

    def _replace(self, made: tuple[Job, Shown] | None) -> None:
        if self._made:
            discard(self._made[0].folder)
        self._made = made

    def _announce(self) -> None:
        with self._workspace.changing():
            pass

    def _run(self, job: Job, work: Work) -> None:
        made, problem = None, ""
        try:
            with self._workspace.changing():
                job.progress("Starting", 0)
                job.status = "running"
            made = work(job)
        except Cancelled:
            pass
        except (DmfError, OSError) as error:
            problem = for_page(error, self._workspace.folder)
        except Exception:
            if job.busy:  # a cancelled job may find its files gone
                traceback.print_exc()
            problem = "That failed. The studio's terminal says why."
        with self._workspace.changing():
            if job.busy and made is not None:
                self._replace((job, made))
                job.status = "done"
                return
            if job.busy:
                job.status, job.problem = "failed", problem
            discard(job.folder)
