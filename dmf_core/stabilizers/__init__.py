"""The built-in stabilizers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from dmf_core.hooks import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Stabilizer


@hookimpl
def dmf_stabilizers() -> Mapping[str, Callable[[], Stabilizer]]:
    from dmf_core.stabilizers.flow import OpticalFlow
    from dmf_core.stabilizers.lowpass import LowPass

    return {"flow": OpticalFlow, "lowpass": LowPass}
