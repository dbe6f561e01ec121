"""The `dmf` command, and what plugins' commands are made of."""

from dmf_core.cli.app import main
from dmf_core.cli.completion import effect_names, one_of, plugin_names
from dmf_core.cli.options import AsJson, Overwrite, ProjectFolder
from dmf_core.cli.output import complain, printable, say, say_json, say_table
from dmf_core.cli.progress import progress_bar

__all__ = [
    "AsJson",
    "Overwrite",
    "ProjectFolder",
    "complain",
    "effect_names",
    "main",
    "one_of",
    "plugin_names",
    "printable",
    "progress_bar",
    "say",
    "say_json",
    "say_table",
]
