"""`dmf studio`."""
