"""Runs pip. It is a dependency of ours, so it is there in environments that uv made too."""

import subprocess
import sys
from pathlib import Path

from dmf_core import DmfError


def install_wheel(wheel: Path, *options: str | Path) -> None:
    """Install that file and nothing else, whatever pip's settings say."""
    _pip("--isolated", "install", "--no-deps", "--no-index", "--force-reinstall", *options, wheel.resolve())


def uninstall_distribution(name: str) -> None:
    _pip("--isolated", "uninstall", "--yes", name)


def download_wheel(requirement: str, folder: Path) -> Path:
    """Fetch a wheel from the user's index into an empty folder. No source archive: pip runs its code."""
    _pip("download", "--no-deps", "--only-binary=:all:", "--dest", folder, requirement)
    return next(folder.iterdir())


def _pip(*arguments: str | Path) -> None:
    # -P keeps a pip.py in the current folder from being run.
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments]
    result = subprocess.run(
        command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL
    )
    if result.returncode:
        lines = result.stderr.strip().splitlines()
        errors = [line for line in lines if line.lower().startswith("error")] or lines
        raise DmfError(f"pip failed: {errors[-1] if errors else f'exit status {result.returncode}'}")
