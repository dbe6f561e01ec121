"""Names that stand for many numbered files, as `shot.%04d.png` and `shot.####.png` do."""

import os
import re
from pathlib import Path

COUNTER = re.compile(r"%(0[0-9]{1,2})?d|#{2,}")


def is_numbered(path: Path) -> bool:
    """A file that really has such a name stands for itself."""
    return bool(COUNTER.search(path.stem)) and not os.path.lexists(path)
