"""Runs `dmf apply` on Dask."""
