"""The files that ship with dmf and serve several plugins."""

from pathlib import Path

_AUTHORING = Path(__file__).with_name("authoring")
PORTRAIT = _AUTHORING / "portrait.jpg"
STARTER_ASSETS = _AUTHORING / "starter"
