"""The built-in stabilizers."""

from collections.abc import Mapping

from dmf_core.hooks import StabilizerFactory, hookimpl


@hookimpl
def dmf_stabilizers() -> Mapping[str, StabilizerFactory]:
    from dmf_core.stabilizers.flow import OpticalFlow
    from dmf_core.stabilizers.lowpass import LowPass

    return {"flow": OpticalFlow, "lowpass": LowPass}
