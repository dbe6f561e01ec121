"""`dmf doctor`."""
