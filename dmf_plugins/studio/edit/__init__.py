"""The Edit tab: what a visitor has uploaded and chosen, and what follows from it."""
