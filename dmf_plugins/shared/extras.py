"""The one error for a part of dmf that is not installed."""

from importlib.util import find_spec

from dmf_core import DmfError


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def need_extra(extra: str, purpose: str, *modules: str) -> None:
    """`purpose` opens the message, as in "A virtual camera needs the extra..."."""
    if not all(map(find_spec, modules)):
        raise DmfError(
            f'{purpose} needs the extra "{extra}". In dmf\'s checkout, run: {install_command(extra)}'
        )
