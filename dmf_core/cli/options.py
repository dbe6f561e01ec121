"""Options and arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]
ProjectFolder = Annotated[Path, Argument(metavar="FOLDER", help="The effect's project folder.")]
