"""Learns a look from before and after photos."""
