"""`dmf eval`."""
