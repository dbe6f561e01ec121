"""The Create tab's state is the design, the art and the pairs. The heads and the training follow."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from dmf_core import DmfError
from dmf_core.effects.catalog import plain_name
from dmf_core.effects.effect import distribution_name
from dmf_plugins.authoring.project import Project
from dmf_plugins.publishing.scaffold import valid_name
from dmf_plugins.studio.create.art import Art, angles, angles_of_art, board, starter
from dmf_plugins.studio.create.design import Design
from dmf_plugins.studio.create.pairs import SIDES, Pairs
from dmf_plugins.studio.create.projects import is_from_photos, is_trained, list_projects, report
from dmf_plugins.studio.create.training import Training
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.product import Product, Shown
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tabs import Request, Tab, changed
from dmf_plugins.studio.workspace import Workspace, discard


class Creating(Tab):
    def __init__(self, studio: Studio, workspace: Workspace, try_on: Callable[[str], None]) -> None:
        self._catalog, self._parent = studio.catalog, studio.options.projects.absolute()
        self._design, self._pairs = Design(), Pairs()
        self._art: Art | None = None
        self._asked: tuple[Training, str] | None = None  # waits for the answer to its question
        self._board, self._angles, self._outcome = self._products = [
            Product(workspace, studio.queues[kind]) for kind in ("preview", "angles", "training")
        ]
        self.receivers = {"art": self._receive, **{s: partial(self._pairs.receive, s) for s in SIDES}}
        self.actions = {
            "change": self._change,
            "remove": lambda asked: self._pairs.remove(asked.get("name")),
            "open": self._open,
            "train": lambda asked: self._train(bool(asked.get("further"))),
            "answer": self._answer,
            "stop": lambda _: self._outcome.cancel(),
            "build": lambda asked: self._report(self._folder(asked.get("name")), build=True),
            "try": lambda asked: try_on(str(asked.get("name"))),
        }

    def follow(self) -> None:
        design = self._design
        if design.in_view and design.kind == "art":
            art = self._art or starter()
            self._board.follow(art, partial(board, art=art))
            self._angles.follow(self._angles_key, partial(angles_of_art, art=art, design=design))
        elif design.kind == "own":
            self._angles.follow(
                self._angles_key, lambda job: angles(job, self._folder(design.name) / "assets")
            )

    def shown(self) -> Shown:
        art = self._art
        return {
            "design": self._design,
            "plain_name": plain_name(self._design.name),
            "art": art and {"name": art.path.name, "is_model": art.is_model, "warning": art.warning},
            "board": self._board.shown(art or starter()),
            "angles": self._angles.shown(self._angles_key),
            "pairs": self._pairs.shown(),
            "projects": list_projects(self._parent),
            "question": self._asked and self._asked[1],
            "outcome": self._outcome.shown(self._design.name),
        }

    def end(self) -> None:
        for product in self._products:
            product.clear()

    @property
    def _angles_key(self) -> object:
        art, design = self._art or starter(), self._design
        return design.name if design.kind == "own" else (art, art.pack(design))

    def _change(self, changes: Request) -> None:
        if self._design.kind == "own" and "name" in changes:  # the other name's project is not the open one
            changes = {"kind": "art"} | changes
        self._design, self._asked = changed(self._design, changes), None

    def _receive(self, path: Path) -> Callable[[], None]:
        return partial(self._take, Art(path))

    def _take(self, art: Art) -> None:
        if self._art:
            discard(self._art.path.parent)
        self._art = art
        self._change({"kind": "art", "does": "show"} if art.is_model else {"kind": "art"})

    def _folder(self, typed: object) -> Path:
        if not str(typed or "").strip():
            raise DmfError("Give the effect a name, such as cat-ears.")
        folder = self._parent / distribution_name(name := valid_name(str(typed)))
        if name in self._catalog.effects and not folder.exists():
            raise DmfError(f"That name is taken: {name} is installed. Choose another.")
        return folder

    def _open(self, asked: Request) -> None:
        if self._outcome.busy:
            raise DmfError("Stop the training first, or wait for it.")
        project = Project(self._folder(asked.get("name")))
        kind = "pairs" if is_from_photos(project) else "own"
        self._change({"name": project.effect.name, "author": "", "kind": kind})
        if is_trained(project):
            self._report(project.folder, build=False)

    def _report(self, folder: Path, build: bool) -> None:
        if not self._outcome.busy:
            self._outcome.start(self._design.name, partial(report, folder=folder, build=build))

    def _train(self, further: bool) -> None:
        if self._outcome.busy:
            return
        design, folder = self._design, self._folder(self._design.name)
        if design.kind == "own" and (not folder.exists() or is_from_photos(Project(folder))):
            raise DmfError(f"There is no project {design.name} with art of its own. Add a sticker or photos.")
        art = (self._art or starter()).files(design) if design.kind == "art" else {}
        training = Training(
            folder, design, art, self._pairs.files() if design.kind == "pairs" else [], further
        )
        question = training.question()
        self._asked = (training, question) if question else None
        if not question:
            self._start(training)

    def _answer(self, answer: Request) -> None:
        asked, self._asked = self._asked, None
        if asked and answer.get("replace"):
            self._start(asked[0])

    def _start(self, training: Training) -> None:
        def work(job: Job) -> Shown:
            notes = training.run(job)
            self._catalog.refresh()
            return report(job, training.folder, notes, build=True)

        self._outcome.start(training.design.name, work)
