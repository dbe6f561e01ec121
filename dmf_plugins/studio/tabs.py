"""What the server asks of each tab's part of a visitor's state."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

import msgspec

from dmf_core import DmfError
from dmf_plugins.studio.product import Shown

Request = dict[str, Any]
# It checks an upload, which may take long, and gives the change that takes the upload into use.
Receiver = Callable[[Path], Callable[[], None]]
_Form = TypeVar("_Form", bound=msgspec.Struct)


class Tab(Protocol):
    # A page may send an action twice, when the first reply was lost.
    actions: Mapping[str, Callable[[Request], None]]
    receivers: Mapping[str, Receiver]

    def follow(self) -> None:
        """Start the jobs that the state now calls for."""

    def shown(self) -> Shown: ...

    def end(self) -> None: ...


def changed(form: _Form, changes: Request) -> _Form:
    """A copy with some fields changed, if the schema allows their values."""
    try:
        return msgspec.convert(msgspec.to_builtins(form) | changes, type(form))
    except msgspec.ValidationError as error:
        raise DmfError(f"That value is not allowed: {error}") from error
