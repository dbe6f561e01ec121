"""Reaching a Dask scheduler, or starting one with workers on this machine."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from dmf_core import DmfError

# Dask retires a worker that is still restarting 15 s after a crash. With none left, we would wait for ever.
KEEP_WORKERS = {"distributed.deploy.lost-worker-timeout": "1000d"}


@contextmanager
def connected(address: str) -> Iterator[Client]:
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise DmfError(f"Cannot reach the scheduler {address!r}: {error}") from error
    with client:
        if not client.nthreads():  # a cluster that scales by itself starts some once it has tasks
            print("dmf: the scheduler has no workers yet; waiting for one", file=sys.stderr)
        yield client


@contextmanager
def local(workers: int) -> Iterator[Client]:
    threads = max(CPU_COUNT // workers, 1)
    config = {
        **KEEP_WORKERS,
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.nanny.pre-spawn-environ": {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": 1},
    }
    with (
        dask.config.set(config),
        LocalCluster(
            host="127.0.0.1",
            security=True,  # throwaway keys, or any user of this machine could run code as us
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,  # Dask has nothing of ours to spill, so a worker that it paused would stay paused
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
