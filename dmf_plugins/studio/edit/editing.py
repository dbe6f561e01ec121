"""The Edit tab's state is the footage and the order. The preview, the camera and the download follow."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from dmf_core import DmfError, Editor, OutputOptions
from dmf_core.interfaces import CodecName
from dmf_plugins.studio.edit.footage import Footage
from dmf_plugins.studio.edit.live import LiveView
from dmf_plugins.studio.edit.order import Order, Pick
from dmf_plugins.studio.edit.preview import preview
from dmf_plugins.studio.edit.rendering import copy_original, find_faces, render
from dmf_plugins.studio.jobs import Job
from dmf_plugins.studio.options import StudioOptions
from dmf_plugins.studio.product import Product, Shown
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.tabs import Request, Tab, changed
from dmf_plugins.studio.wording import for_page
from dmf_plugins.studio.workspace import Workspace, discard

SAMPLE = Path(__file__).with_name("sample.mp4")
# Unless the visitor picks a codec, the first of these that is allowed.
VIDEO_CODECS: tuple[CodecName, ...] = ("h264",)
OVERLAY_CODECS: tuple[CodecName, ...] = ("prores", "vp9")


class Editing(Tab):
    def __init__(self, studio: Studio, workspace: Workspace) -> None:
        self._studio, self._catalog, self._workspace = studio, studio.catalog, workspace
        self.footage: Footage | None = None
        self.live = LiveView()
        self._order = Order(tuple(Pick(name) for name in list(self._catalog.effects)[:1]))
        self._editor: Editor | None = None
        self._problem = ""  # why there is no editor
        self._preview, self._faces, self._result, self._original = self._products = [
            Product(workspace, studio.queues[kind]) for kind in ("preview", "faces", "render", "original")
        ]
        self.receivers = {"footage": self._receive}
        self.actions = {
            "change": self._change,
            "sample": lambda _: self._take_sample(),
            "render": lambda _: self._render(),
            "cancel": lambda _: self._result.cancel(),
        }

    def try_on(self, name: str) -> None:
        self._change({"picks": [{"effect": name}], "faces": "all"})
        self._take_sample()

    def follow(self) -> None:
        order, footage = self._order, self.footage
        try:
            self._editor, self._problem = order.editor(self._catalog), ""
        except DmfError as error:
            self._editor, self._problem = None, for_page(error, self._workspace.folder)
        try:
            self.live.use(order.camera_editor(self._catalog))
        except DmfError:
            self.live.use(None)
        if footage:
            work = partial(preview, footage=footage, editor=self._editor, moment=order.moment)
            self._preview.follow(self._key(order.moment), work)
        if footage and order.numbered:
            self._faces.follow(footage, partial(find_faces, footage=footage))
        else:
            self._faces.cancel()

    def shown(self) -> Shown:
        return {
            "order": self._order,
            "footage": self.footage and self.footage.shown(),
            "problem": self._problem,
            "notes": self._editor.notes if self._editor else [],
            "preview": self._preview.shown(self._key(self._order.moment)),
            "faces": self._faces.shown(self.footage),
            "result": self._result.shown(self._key(self._options)),
            "original": self._original.shown(self.footage),
        }

    def end(self) -> None:
        self.live.stop()
        for product in self._products:
            product.clear()

    def _key(self, detail: object) -> object:
        """Everything that a preview or a download depends on."""
        return self.footage, self._editor and self._editor.fingerprint, detail

    @property
    def _options(self) -> OutputOptions:
        overlay = self._order.overlay
        if not self.footage or self.footage.is_photo:
            return OutputOptions(overlay=overlay)
        # A sound track may go on for hours after a picture that is within the limit.
        end = self._studio.limits.seconds + 1 if self._studio.options.audience else None
        wanted = self._order.codec, *(OVERLAY_CODECS if overlay else VIDEO_CODECS)
        codec = next(name for name in wanted if name in self._studio.limits.codecs)
        return OutputOptions(end=end, codec=codec, overlay=overlay)

    def _change(self, changes: Request) -> None:
        self._order = changed(self._order, {"prompt": ""} | changes if "picks" in changes else changes)
        if "prompt" in changes and self._order.prompt.strip():
            with suppress(DmfError):  # it stays as typed, and `follow` says what is wrong with it
                self._order = self._order.with_prompt_read(self._catalog)

    def _receive(self, path: Path) -> Callable[[], None]:
        return partial(self._take, Footage(path, self._studio.limits))

    def _take_sample(self) -> None:
        if not self.footage:
            copy = shutil.copyfile(SAMPLE, self._workspace.new_folder() / SAMPLE.name)
            self._take(Footage(copy, StudioOptions().limits))  # an audience's limits are for uploads

    def _take(self, footage: Footage) -> None:
        """An earlier result stays, marked, until there is a new one."""
        self._result.cancel()
        for product in (self._preview, self._faces, self._original):
            product.clear()
        if self.footage:
            discard(self.footage.path.parent)
        self.footage, self._order = footage, self._order.for_new_footage()

    def _render(self) -> None:
        if not (footage := self.footage):
            raise DmfError("Add a video or photo first.")
        editor, options = self._order.editor(self._catalog), self._options

        def work(job: Job) -> Shown:
            made = render(job, footage, editor, options)
            with self._workspace.changing():  # afterwards, so that the download need not wait for it
                if made["plays"] and job.busy:
                    self._original.follow(footage, partial(copy_original, footage=footage, options=options))
            return made

        if not self._result.busy:
            self.follow()  # the effect may have been trained again
            self._result.start(self._key(options), work)
