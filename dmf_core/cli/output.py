"""Prints text that strangers wrote as text, never as markup or terminal commands."""

import json
import sys
from collections.abc import Sequence

import typer

# Not "printable" to Python, but part of ordinary text: no-break and wide spaces, and joiners.
HARMLESS = "\u00a0\u202f\u3000\u200c\u200d"


def printable(text: object) -> str:
    """One line, with control characters spelt out."""
    return "".join(c if c.isprintable() or c in HARMLESS else ascii(c)[1:-1] for c in str(text))


def say(text: object) -> None:
    typer.echo(printable(text))


def say_json(value: object) -> None:
    say(json.dumps(value))


def complain(error: Exception) -> None:
    """Print an error as one line on stderr."""
    reason = str(error)
    if isinstance(error, OSError) and error.strerror:
        reason = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    print(f"dmf: {printable(reason)}", file=sys.stderr)


def say_table(rows: Sequence[Sequence[object]]) -> None:
    """Print aligned columns. Nothing is wrapped or cut, so that names can be copied and searched for."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
