"""Makes a new effect's project folder."""

import re
import shutil
from datetime import date
from importlib.metadata import version
from pathlib import Path
from string import Template

import msgspec
import tomlkit

from dmf_core import DmfError
from dmf_core.effects.catalog import plain_name
from dmf_core.effects.effect import distribution_name, package_name
from dmf_core.effects.manifest import Word
from dmf_core.files import atomic_write
from dmf_plugins.shared.bundled import STARTER_ASSETS

TEMPLATES = Path(__file__).with_name("templates")
MAX_AUTHOR_CHARACTERS = 200

# Each file of a project, and its template. Their own names would make git and other tools act on them.
FILES = {
    "pyproject.toml": "pyproject.txt",
    "README.md": "readme.txt",
    "LICENSE": "license.txt",
    ".gitignore": "gitignore.txt",
    ".github/workflows/publish.yml": "workflow.txt",
    "tests/test_effect.py": "test.txt",
    "$package/effect.toml": "effect.txt",
}


def create_project(name: str, parent: Path | str = ".", author: str = "Anonymous") -> Path:
    """Make `parent/dmf-effect-NAME/`, which trains as it stands, and return it."""
    values = _template_values(valid_name(name), _valid_author(author))
    project = Path(parent, values["distribution"])
    if project.exists():
        raise DmfError(f"{project} exists already. Choose another name, or move it away.")
    project.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(project) as draft:
        for target, template in FILES.items():
            path = draft / Template(target).substitute(values)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = (TEMPLATES / template).read_text(encoding="utf-8")
            path.write_text(Template(text).substitute(values), encoding="utf-8")
        (draft / values["package"] / "__init__.py").touch()
        shutil.copytree(STARTER_ASSETS, draft / "assets", copy_function=shutil.copyfile)
    return project


def set_author(project: Path, author: str) -> None:
    """Put another name in place of the first author's, in `pyproject.toml` and in the licence."""
    settings, licence, author = project / "pyproject.toml", project / "LICENSE", _valid_author(author)
    table = tomlkit.parse(settings.read_text("utf-8-sig"))
    first = (table.get("project", {}).get("authors") or [{}])[0]
    if (earlier := first.get("name")) in (None, author):
        return
    first["name"] = author
    texts = {settings: tomlkit.dumps(table)}
    if licence.is_file():
        line = rf"(?m)^(Copyright .*){re.escape(earlier)}$"
        texts[licence] = re.sub(line, lambda found: found[1] + author, licence.read_text("utf-8"))
    for path, text in texts.items():
        with atomic_write(path) as draft:
            draft.write_text(text, "utf-8")


def valid_name(typed: str) -> str:
    try:
        if "/" in typed or "\\" in typed:
            raise msgspec.ValidationError("a path")
        return msgspec.convert(plain_name(typed), Word)
    except msgspec.ValidationError as error:
        raise DmfError(
            f"{typed!r} can't be an effect's name. Use up to 64 of a-z, digits and hyphens, "
            "starting with a letter, as in cat-ears."
        ) from error


def _valid_author(author: str) -> str:
    if not (author.strip() and author.isprintable() and len(author) <= MAX_AUTHOR_CHARACTERS):
        raise DmfError(f"The author must be one line of up to {MAX_AUTHOR_CHARACTERS} characters.")
    return author.strip()


def _template_values(name: str, author: str) -> dict[str, str]:
    words = name.replace("-", " ")
    return {
        "name": name,
        "words": words,
        "title": words.capitalize(),
        "distribution": distribution_name(name),
        "package": package_name(name),
        "author": author,
        "quoted_author": tomlkit.string(author).as_string(),
        "year": str(date.today().year),
        "core_version": version("dmf-core"),
    }
