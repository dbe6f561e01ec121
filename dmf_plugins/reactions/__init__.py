"""Lets parts of an effect answer expressions, follow the jaw, eyes and ears, and hang."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Rig


@hookimpl(trylast=True)
def dmf_rig() -> Rig:
    from dmf_plugins.reactions.rig import FaceRig

    return FaceRig()
