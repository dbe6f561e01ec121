"""Finds each person's mattes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.interfaces import Segmenter


@hookimpl
def dmf_segmenter() -> Segmenter:
    from dmf_plugins.mattes.segmenter import MatteSegmenter

    return MatteSegmenter()
