"""The files that ship with dmf and serve several plugins."""

from pathlib import Path

PORTRAIT = Path(__file__).with_name("portrait.jpg")
STARTER_ASSETS = Path(__file__).parents[1] / "authoring" / "starter"
