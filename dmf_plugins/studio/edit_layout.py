"""The components of the Edit tab."""

import gradio as gr

from dmf_core.effects.choice import MAX_PROMPT_CHARACTERS
from dmf_plugins.media.formats import VIDEO_SUFFIXES
from dmf_plugins.media.photo.formats import PHOTO_SUFFIXES
from dmf_plugins.studio.catalog import MAX_STACKED, Catalog
from dmf_plugins.studio.options import Limits
from dmf_plugins.studio.widgets import note, widget

FACES = [("All", "all"), ("Largest", "largest"), ("Choose", "numbered")]


class EditLayout:
    def __init__(self, limits: Limits) -> None:
        with gr.Row(elem_id="edit"):
            with gr.Column(scale=7, min_width=320, elem_classes="dmf-stage"), gr.Tabs() as self.sources:
                with gr.Tab("Video or photo", id="file"):
                    self._file(limits)
                with gr.Tab("Camera", id="camera"):
                    self.camera = widget("camera", seconds=limits.seconds)
                    self.camera_notes = widget("note", note(), name="camera-notes")
            with gr.Column(scale=4, min_width=320):
                self._controls()

    def _file(self, limits: Limits) -> None:
        length = (
            f"{limits.seconds:g} seconds" if limits.seconds < 600 else f"{limits.seconds // 60:g} minutes"
        )
        self.viewer = widget("viewer", unedited="")
        self.notes = widget("note", note(), name="notes")
        self.moment = gr.Slider(0, 1, 0, step=0.1, label="Preview at second", visible=False, elem_id="moment")
        self.drop = widget(
            "drop",
            name="footage",
            upload_kind="footage",
            invitation="Drop a video or photo here",
            hint=f"Up to {limits.megabytes:g} MB and {length}",
            accept=",".join(["video/*", "image/*", *sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)]),
            megabytes=limits.megabytes,
            sample="Try a sample photo",
        )

    def _controls(self) -> None:
        self.gallery = widget("gallery", "", cards=[], loaded=False, most=MAX_STACKED)
        self.prompt = gr.Textbox(
            label="Or describe it",
            max_lines=1,
            max_length=MAX_PROMPT_CHARACTERS,
            submit_btn=True,
            elem_id="prompt",
        )
        self.hint = widget("note", note(), name="hint")
        self.strength = gr.Slider(0, 1, 1, step=0.05, label="Strength", elem_id="strength")
        self.which = gr.Radio(FACES, value="all", label="Faces", elem_id="which")
        self.faces = widget("faces", "", portraits=[])
        self.search = widget("note", note(), name="search")
        self.render = gr.Button("Render", variant="primary", size="lg", interactive=False)
        self.cancel = gr.Button("Cancel", size="lg", visible=False)
        self.status = widget("note", note(), name="status")


def cards(catalog: Catalog) -> list[dict[str, object]]:
    return [
        {
            "name": name,
            "title": name.replace("-", " ").capitalize(),
            "summary": effect.manifest.summary,
            "variants": list(effect.manifest.variants),
            "picture": effect.preview and f"/studio/effects/{name}?{effect.preview.stat().st_mtime_ns}",
        }
        for name, effect in catalog.effects.items()
    ]
