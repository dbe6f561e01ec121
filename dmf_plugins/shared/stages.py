"""How work that goes through stages, such as training, says what it is doing."""

from collections.abc import Callable

StageProgress = Callable[[str, float], None]  # a stage's name and the share of it that is done
Notify = Callable[[str], None]  # a line for the user
