"""The components of the Create tab."""

from functools import partial

import gradio as gr

from dmf_plugins.compact.training.trainer import DEFAULT_VIEWS
from dmf_plugins.studio.options import Limits
from dmf_plugins.studio.sticker import Placement
from dmf_plugins.studio.widgets import note, widget

KINDS = [("A sticker", "sticker"), ("Before and after photos", "pairs")]
FACING = [("Turns with the head", "head"), ("Faces the camera", "camera")]
NO_STICKER = "Cat ears, until you add your own"
PAIRS_ADVICE = (
    "Edit some portraits in any program, and give each before and its after the same name. "
    "It takes three pairs; ten are better. The photos are not put in the project or the wheel."
)


class CreateLayout:
    def __init__(self, limits: Limits) -> None:
        self._drop = partial(widget, "drop", megabytes=limits.megabytes)
        with gr.Row(elem_id="create"):
            with gr.Column(scale=7, min_width=320):
                self.kind = gr.Radio(KINDS, value="sticker", label="1. Teach it with", elem_id="kind")
                with gr.Column(elem_id="for-sticker", elem_classes="dmf-stage"):
                    self._sticker()
                with gr.Column(elem_id="for-pairs"):
                    self._pairs()
                self.hint = widget("note", note(), name="art-hint")
            with gr.Column(scale=4, min_width=320):
                self._training()

    def _sticker(self) -> None:
        self.sticker = self._drop(
            NO_STICKER,
            name="sticker",
            upload_kind="sticker",
            hint="A PNG, WebP or GIF with a clear background; it may be animated",
            accept=".png,.webp,.gif,.jpg,.jpeg",
        )
        with gr.Row():
            with gr.Column(min_width=280):
                self.place = widget("place", f"{Placement.x},{Placement.y}", scene=None)
            with gr.Column(min_width=280):
                self.width = gr.Slider(0.1, 2.5, Placement.width, step=0.01, label="Width, in faces")
                self.rotate = gr.Slider(-180, 180, 0, step=1, label="Turn, in degrees")
                self.depth = gr.Slider(-0.8, 0.8, 0, step=0.01, label="Further back")
                self.facing = gr.Radio(FACING, value="head", show_label=False)
        self.angles = widget("picture", name="angles", caption="As the head turns")

    def _pairs(self) -> None:
        widget("note", note(PAIRS_ADVICE), name="pairs-advice")
        with gr.Row():
            self.sides = {
                side: self._drop(
                    name=side,
                    upload_kind=side,
                    invitation=f"Drop the {side} photos",
                    accept="image/*",
                    many=True,
                )
                for side in ("before", "after")
            }
        self.forget = gr.Button("Remove the photos", size="md")

    def _training(self) -> None:
        self.name = gr.Textbox(label="2. Name it", placeholder="cat-ears", max_lines=1, elem_id="name")
        self.author = gr.Textbox(label="Author", placeholder="Anonymous", max_lines=1)
        with gr.Row():
            self.minutes = gr.Number(6, label="Minutes of training", min_width=120)
            self.views = gr.Number(DEFAULT_VIEWS, label="Examples", precision=0, min_width=120)
        self.train = gr.Button("Train", variant="primary", size="lg")
        self.cancel = gr.Button("Stop training", size="lg", visible=False)
        self.status = widget("note", note(), name="training")
        with gr.Row(visible=False) as self.question:
            self.replace = gr.Button("Replace", variant="stop", size="lg")
            self.keep = gr.Button("Keep it", size="lg")
        self.try_it = gr.Button("Try it", size="lg", visible=False)
        self.sheet = widget("picture", name="sheet", caption="In pairs: your art, then what the model draws")
