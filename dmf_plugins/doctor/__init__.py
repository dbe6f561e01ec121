"""`dmf doctor`."""

import typer

from dmf_core import hookimpl
from dmf_core.cli import AsJson, say, say_json, say_table


@hookimpl
def dmf_commands(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor(as_json: AsJson = False) -> None:
    """Report versions, device, codecs, extras, plugins and effects.

    It exits with 1 if something is broken. Paste its output into a bug report.

    \b
    dmf doctor
    dmf doctor --json
    """
    from dmf_plugins.doctor.findings import examine

    findings = examine()
    problems = sum(finding.broken for finding in findings)
    if as_json:
        say_json([finding._asdict() for finding in findings])
    else:
        say_table([(f.topic, f.name, f"BROKEN. {f.detail}" if f.broken else f.detail) for f in findings])
        say(f"{problems} problem{'s' * (problems != 1)} found." if problems else "No problem found.")
    raise typer.Exit(1 if problems else 0)
