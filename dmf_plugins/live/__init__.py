"""`dmf live`."""
