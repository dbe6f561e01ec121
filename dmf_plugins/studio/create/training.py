"""One press of Train: what it would replace, and then the work."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from dmf_core import DmfError
from dmf_core.effects.effect import DEFAULT_BACKBONE
from dmf_core.files import atomic_write
from dmf_plugins.authoring.project import Project, art_digest
from dmf_plugins.authoring.runs import has_unfinished_run
from dmf_plugins.publishing.scaffold import create_project, set_author
from dmf_plugins.studio.create.art import write_files
from dmf_plugins.studio.create.design import Design
from dmf_plugins.studio.create.pairs import gather
from dmf_plugins.studio.create.projects import is_from_photos, is_trained
from dmf_plugins.studio.create.trainer import train_apart
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.workspace import discard


@dataclass(frozen=True)
class Training:
    """With neither `art` nor `pairs`, it learns the project's own art."""

    folder: Path
    design: Design
    art: dict[str, bytes]
    pairs: list[tuple[str, Path]]
    further: bool  # from the project's adapter, and not afresh

    def question(self) -> str:
        """Empty if nothing of the creator's would be replaced."""
        if not self.folder.exists():
            return ""
        project = Project(self.folder)
        other_art = self._changes_art(project) and project.assets.is_dir()
        goes_on = self.further or has_unfinished_run(project, DEFAULT_BACKBONE)
        same_kind = bool(self.pairs) == is_from_photos(project)
        if is_trained(project) and (other_art or not (goes_on and same_kind)):
            what = "art, adapter and wheel" if other_art else "adapter and wheel"
        elif other_art:
            what = "art"
        else:
            return ""
        return f"You have made {project.effect.name} already. Replace its {what}?"

    def run(self, job: Job) -> list[str]:
        """A project that it made is taken away again if training refuses it."""
        is_new = not self.folder.exists()
        self._prepare(is_new)
        uploads, design = job.folder / "Your upload", self.design
        try:
            pairs = gather(self.pairs, uploads) if self.pairs else None
            return train_apart(job, self.folder, pairs, design.minutes, design.views, self.further)
        except DmfError:
            project = Project(self.folder)
            if (
                is_new
                and job.busy
                and not (is_trained(project) or has_unfinished_run(project, DEFAULT_BACKBONE))
            ):
                discard(self.folder)
            raise
        finally:
            discard(uploads)

    def _prepare(self, is_new: bool) -> None:
        author = self.design.author.strip()
        if is_new:
            create_project(self.design.name, self.folder.parent, author or "Anonymous")
            shutil.rmtree(self.folder / "assets")  # or the command could train the starter's art by mistake
        elif author:
            set_author(self.folder, author)
        if self._changes_art(project := Project(self.folder)):
            if project.assets.is_dir():
                kept = project.work / "earlier-art" / art_digest(project.assets)
                shutil.copytree(project.assets, kept, symlinks=True, dirs_exist_ok=True)
                shutil.rmtree(project.assets)
            with atomic_write(project.assets) as draft:
                write_files(draft, self.art)

    def _changes_art(self, project: Project) -> bool:
        paths = {project.assets / name: content for name, content in self.art.items()}
        return not all(path.is_file() and path.read_bytes() == content for path, content in paths.items())
