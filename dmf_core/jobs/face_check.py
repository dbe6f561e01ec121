"""A job fails if the faces that it was asked to edit are not there."""

import math
from collections.abc import Generator, Iterable
from contextlib import closing

from dmf_core.errors import FootageError, NoFaceError
from dmf_core.frame import Frame
from dmf_core.interfaces import FrameEditor


class FaceCheck:
    """A `FrameEditor` that raises after its last frame, before anything is published, or else takes notes."""

    def __init__(self, editor: FrameEditor, source: object, allow_no_face: bool, remedy: str) -> None:
        self._editor, self._source, self._allow_no_face = editor, source, allow_no_face
        self._remedy = remedy
        self.notes: list[str] = []

    @property
    def fingerprint(self) -> str:
        return self._editor.fingerprint

    def edit(
        self, frames: Iterable[Frame], *, draw_from: float = -math.inf
    ) -> Generator[tuple[Frame, bool], None, None]:
        any_edited = False
        with closing(self._editor.edit(frames, draw_from=draw_from)) as edits:
            try:
                while True:
                    frame, edited = next(edits)
                    any_edited |= edited
                    yield frame, edited
            except StopIteration as end:
                missing = " or ".join(map(str, end.value or ()))
            except FootageError as error:
                raise FootageError(f"{self._source}: {error}") from error
        if self._allow_no_face:
            self.notes += [f"no face numbered {missing} was found"] if missing else []
        elif missing:
            problem = f"No face numbered {missing} was found in {self._source}"
            raise NoFaceError(f"{problem}; `dmf faces` shows their numbers, or {self._remedy}")
        elif not any_edited:
            raise NoFaceError(f"No face was found in {self._source}; {self._remedy}")
