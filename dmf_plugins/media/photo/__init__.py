"""Photos, in their own colour space and depth."""
