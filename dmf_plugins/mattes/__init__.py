"""Finds each person's mattes."""
