"""The API's errors and reports, in words for someone who has a page and no terminal."""

import re
from pathlib import Path

from dmf_core import Report

_FOLDERS = r"""(?<![^\s('"])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+"""
_COMMAND_ADVICE = r";[^;]*\s--[a-z].*|, or give --[a-z].*| For others, run: .*| \(dmf effects [^)]*\)"


def for_page(error: Exception, private: Path) -> str:
    """Without advice about options, and with files' names in place of their paths under `private` or not."""
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    text = re.sub(_FOLDERS, "", reason.replace(str(private), "/private"))
    text = re.sub(_COMMAND_ADVICE, "", text).replace("no installed effect", "no effect that is here")
    return text.replace("Installed:", "Try:").rstrip(". ") + "." * (not text.endswith("?"))


def summary(report: Report, is_photo: bool) -> str:
    if is_photo:
        return "; ".join(["Edited the photo", *report.notes]) + "."
    sound = "it has no sound" if report.sound == "absent" else f"sound {report.sound}"
    return "; ".join([f"Edited {report.edited} of {report.frames} frames", sound, *report.notes]) + "."
