"""Runs `dmf apply`'s files on Dask."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dmf_core import hookimpl

if TYPE_CHECKING:
    from dmf_core.jobs import Cluster


@hookimpl(trylast=True)  # so that a plugin for another kind of cluster takes over
def dmf_cluster() -> Cluster:
    from dmf_plugins.cluster.dispatch import edit_on_dask

    return edit_on_dask
