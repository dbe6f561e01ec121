"""Finds what is in front of a face."""
