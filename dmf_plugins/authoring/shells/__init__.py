"""Fits a shell round a pack's 3D models."""
