"""Numbered pictures that are the frames of one video."""
