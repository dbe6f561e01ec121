"""The one exception that users are meant to see."""


class DmfError(Exception):
    """A problem that the user can mend. The message is one line that names the cause."""
