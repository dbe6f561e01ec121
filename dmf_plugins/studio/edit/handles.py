"""Where on the preview each effect can be taken hold of and dragged."""

from collections.abc import Sequence

from dmf_core import Editor
from dmf_core.face import Face
from dmf_plugins.controls.offered import is_movable
from dmf_plugins.controls.placing import pivot_of
from dmf_plugins.studio.product import Shown


def is_any_movable(editor: Editor) -> bool:
    return any(is_movable(effect.painter.chart) for effect in editor.effects)


def handles_of(editor: Editor, faces: Sequence[Face], width: int) -> list[Shown]:
    """One for each use of an effect, on the largest face that it is on. Lengths are in picture widths."""
    handles: dict[tuple[str, int | None], Shown] = {}
    for effect in editor.effects:
        choice, chosen = effect.choice, editor.settings.faces
        numbers = (choice.face,) if choice.face else chosen if isinstance(chosen, tuple) else None
        own = [face.pose for face in faces if not numbers or face.number in numbers]
        if own and is_movable(effect.painter.chart):
            pose = max(own, key=lambda pose: pose.scale)
            handle = {
                "effect": choice.effect.name,
                "face": choice.face,
                "origin": (pose.place(pivot_of(effect))[:2] / width).tolist(),
                "axes": (pose.scale * pose.rotation[:2, :2] / width).tolist(),  # from `x` and `y`
                "scale": float(pose.scale) / width,
            }
            handles.setdefault((choice.effect.name, choice.face), handle)
    return list(handles.values())
