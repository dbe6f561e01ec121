"""`dmf studio`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from dmf_core.cli import effect_names, say
from dmf_plugins.shared.extras import need_extra
from dmf_plugins.studio.options import StudioOptions


def studio(
    port: Annotated[int, Option(help="0 takes any free port.")] = StudioOptions.port,
    effect: Annotated[
        list[str] | None,
        Option(
            "--effect",
            "-e",
            metavar="NAME|FOLDER",
            help="Serve only this to an audience. Repeatable.",
            autocompletion=effect_names,
        ),
    ] = None,
    host: Annotated[str, Option(help="Another address needs --password or --public.")] = StudioOptions.host,
    password: Annotated[
        str | None, Option(envvar="DMF_STUDIO_PASSWORD", help="Visitors must give this.")
    ] = None,
    public: Annotated[bool, Option("--public", help="Let in anyone who can reach the address.")] = False,
    title: Annotated[str, Option(help="The page's heading.")] = StudioOptions.title,
    max_megabytes: Annotated[
        float | None, Option(help="The largest upload. [default: 100 for an audience, else 4000]")
    ] = None,
    max_seconds: Annotated[
        float | None, Option(help="The longest video. [default: 60 for an audience, else 3600]")
    ] = None,
    projects: Annotated[Path, Option(help="Where the Create tab keeps effects.")] = StudioOptions.projects,
) -> None:
    """Edit videos and make effects in the browser.

    \b
    dmf studio
    dmf studio --effect dmf-effect-cat-ears --host 0.0.0.0 --public
    """
    options = StudioOptions(
        port, tuple(effect or ()), host, password, public, title, max_megabytes, max_seconds, projects
    )
    need_extra("studio", "The studio", "starlette", "uvicorn", "mitsuba", "scipy", "torch", "trimesh")
    from dmf_plugins.studio.server import open_studio

    # However we are told to go, the uploads must be deleted first.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    say("Loading the effects...")
    with open_studio(options) as running, suppress(KeyboardInterrupt):
        whom = "The audience's page" if options.audience else "The studio"
        say(f"{whom} is at {running.url} (Ctrl-C stops it)")
        running.wait()
