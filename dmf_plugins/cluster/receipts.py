"""Knowing a finished output again. Contents count, not dates, so a library may be moved or copied."""

import hashlib
from pathlib import Path

from dmf_core import DmfError, OutputOptions
from dmf_core.effects.effect import file_sha256
from dmf_core.errors import explained
from dmf_core.files import hidden_prefix
from dmf_plugins.media.checks import check_input
from dmf_plugins.media.sequence.pattern import Pattern, is_sequence


class Receipt:
    """A hidden file beside an output, with the hash of the job and the hash of what that job wrote."""

    def __init__(self, fingerprint: str, source: Path, output: Path, options: OutputOptions) -> None:
        self._output, self._path = output, output.parent / f"{hidden_prefix(output)}.done"
        if not is_sequence(source):
            check_input(source)
        with explained(f"Cannot read {source}"):
            job = (fingerprint, _digest(source), *options.shaping)
        self._job = hashlib.sha256(ascii(job).encode()).hexdigest()

    def is_finished(self) -> bool:
        """False too for a file that is not ours. Ours from another job is an error."""
        with explained(f"Cannot check {self._output}"):
            if not (self._path.is_file() and (self._output.is_file() or is_sequence(self._output))):
                return False
            job, _, content = self._path.read_text("ascii", "replace").partition(" ")
            if content != _digest(self._output):
                return False
        if job != self._job:
            raise DmfError(
                f"{self._output} was made with other effects or options, or its input has changed; "
                "delete it or pass --overwrite"
            )
        return True

    def write(self, draft: Path) -> None:
        """Before the draft takes the output's name, so that no kill leaves an output that we don't know."""
        self._path.unlink(missing_ok=True)  # never write through a link
        self._path.write_text(f"{self._job} {_digest(draft)}", "ascii")


def _digest(path: Path) -> str:
    """Of a file, of a sequence, or of the folder that is a sequence's draft."""
    if not (is_sequence(path) or path.is_dir()):
        return file_sha256(path)
    frames = path.iterdir() if path.is_dir() else Pattern.of(path).files().values()
    return hashlib.sha256(
        ascii(sorted((frame.name, file_sha256(frame)) for frame in frames)).encode()
    ).hexdigest()
