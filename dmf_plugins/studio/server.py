"""Runs the studio."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from dmf_core import DmfError, Editor, Settings
from dmf_core.effects.choice import Choice
from dmf_plugins.media.photo.reader import read_photo
from dmf_plugins.shared.bundled import PORTRAIT
from dmf_plugins.studio.catalog import Catalog
from dmf_plugins.studio.guard import Guard
from dmf_plugins.studio.options import StudioOptions
from dmf_plugins.studio.routes import Routes
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.visits import Visits

SWEEP_SECONDS = 20


@dataclass(frozen=True)
class Running:
    url: str
    studio: Studio
    visits: Visits
    _stopped: threading.Event

    def wait(self) -> None:
        while not self._stopped.wait(1):  # on Windows, Ctrl-C does not end a wait without a limit
            pass


@contextmanager
def open_studio(options: StudioOptions | None = None) -> Iterator[Running]:
    """Serve the studio until the block ends, and then delete every upload and result."""
    options = options or StudioOptions()
    studio = Studio(options, Catalog(options))
    with (
        _listening(options) as listener,
        TemporaryDirectory(prefix="dmf-studio-") as folder,
        closing(studio),
    ):
        visits = Visits(studio, Path(folder))
        _warm_up(studio)
        app = Guard(Routes(studio, visits).app(), options)
        config = uvicorn.Config(app, log_level="error", ws="none", timeout_graceful_shutdown=5)
        server, stopped = uvicorn.Server(config), threading.Event()

        def serve() -> None:
            try:
                server.run([listener])
            finally:
                stopped.set()

        def sweep() -> None:
            while not stopped.wait(SWEEP_SECONDS):
                visits.end_expired()

        for work in (serve, sweep):
            threading.Thread(target=work, name="dmf-studio", daemon=True).start()
        try:
            while not server.started:
                if stopped.wait(0.02):
                    raise DmfError("The studio's server did not start.")
            host = f"[{options.host}]" if ":" in options.host else options.host
            yield Running(f"http://{host}:{listener.getsockname()[1]}", studio, visits, stopped)
        finally:
            server.should_exit = True
            while not stopped.wait(0.02):  # again and again, since more may arrive meanwhile
                for connection in list(server.server_state.connections):  # open pages never hang up
                    connection.loop.call_soon_threadsafe(connection.transport.abort)
                visits.end_all()  # which also answers the pages that wait for a change
            visits.end_all()


def _listening(options: StudioOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, TypeError) as error:
        reason = str(error.strerror if isinstance(error, OSError) else error).partition(" (")[0]
        raise DmfError(
            f"Cannot listen on port {options.port} of {options.host}: {reason}. See --port and --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small reply waits 40 ms
    return listener


def _warm_up(studio: Studio) -> None:
    """The first use of an effect on a machine takes seconds, which a preview must not wait for."""
    sample = read_photo(PORTRAIT)
    for effect in studio.catalog.effects.values():
        try:
            Editor.of([Choice(effect)], Settings()).apply_image(sample)
        except DmfError:
            if studio.options.effects:  # otherwise the page says so when that effect is picked
                raise
