"""What the backbone and its base are called."""

NAME = "compact"
BASE_ID = "compact-1"
