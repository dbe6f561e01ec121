"""What a visitor has chosen on the Edit tab, and the editors that follow from it."""

from dataclasses import asdict, replace
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from dmf_core import Controls, DmfError, Editor, Sampling, Settings
from dmf_core.effects.choice import Choice, choose_among
from dmf_core.interfaces import CodecName
from dmf_plugins.studio.catalog import Catalog

MAX_STACKED, MAX_PICKS = 4, 16  # on one face, and in all
TIMES = {"start": "from", "end": "to"}  # the fields of `Controls`, and their names in `--effect`

FaceNumber = Annotated[int, Meta(ge=1, le=999_999)]


class Pick(Struct, frozen=True, forbid_unknown_fields=True):
    """What one `--effect` says."""

    effect: str
    face: FaceNumber | None = None
    controls: dict[str, str | float] = {}

    @classmethod
    def of(cls, choice: Choice, face: int | None) -> "Pick":
        usual, controls = asdict(Controls()), {"colour": choice.variant} if choice.variant else {}
        controls |= {
            TIMES.get(k, k): value for k, value in asdict(choice.controls).items() if value != usual[k]
        }
        return cls(choice.effect.name, face, {**controls})

    def at_all_times(self) -> "Pick":
        controls = {name: value for name, value in self.controls.items() if name not in TIMES.values()}
        return Pick(self.effect, self.face, controls)


class Order(Struct, frozen=True, forbid_unknown_fields=True):
    picks: Annotated[tuple[Pick, ...], Meta(max_length=MAX_PICKS)] = ()
    prompt: str = ""  # the words that the picks came from, if they did
    faces: Literal["all", "largest", "chosen", "each"] = "all"
    chosen: Annotated[tuple[FaceNumber, ...], Meta(max_length=100)] = ()
    person: FaceNumber = 1  # whose picks the page shows, while each has their own
    strength: Annotated[float, Meta(ge=0, le=1)] = 1.0
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    moment: Annotated[float, Meta(ge=0)] = 0.0  # the second that is previewed
    codec: CodecName | None = None  # by default, one that plays anywhere or, for an overlay, one with alpha
    overlay: bool = False

    @property
    def numbered(self) -> bool:
        return self.faces in ("chosen", "each")

    @property
    def _face(self) -> int | None:
        return self.person if self.faces == "each" else None

    def with_prompt_read(self, catalog: Catalog) -> "Order":
        picks = [Pick.of(choice, self._face) for choice in choose_among(catalog.effects, self.prompt)]
        return msgspec.structs.replace(self, picks=(*(p for p in self.picks if p.face != self._face), *picks))

    def for_new_footage(self) -> "Order":
        """Faces' numbers and times mean nothing in another clip."""
        picks = tuple(pick.at_all_times() for pick in self.picks if not pick.face)
        faces = "all" if self.numbered else self.faces
        return msgspec.structs.replace(self, picks=picks, faces=faces, chosen=(), person=1, moment=0.0)

    def editor(self, catalog: Catalog) -> Editor:
        """The one that draws both the preview and the download."""
        if self.faces == "chosen" and not self.chosen:
            raise DmfError("Click each face that is to get the effect.")
        picks = [pick for pick in self.picks if bool(pick.face) == (self.faces == "each")]
        return self._editor(catalog, picks, self.chosen if self.faces == "chosen" else None)

    def camera_editor(self, catalog: Catalog) -> Editor:
        """The faces' numbers and the times are the upload's, so the camera goes without them."""
        picks = [pick.at_all_times() for pick in self.picks if pick.face == self._face]
        return self._editor(catalog, [msgspec.structs.replace(pick, face=None) for pick in picks], None)

    def _editor(self, catalog: Catalog, picks: list[Pick], chosen: tuple[int, ...] | None) -> Editor:
        ignored = choose_among(catalog.effects, self.prompt)[0].ignored if self.prompt.strip() else ()
        if not picks:
            raise DmfError("Pick an effect, or describe one.")
        if any(sum(other.face == pick.face for other in picks) > MAX_STACKED for pick in picks):
            raise DmfError(f"At most {MAX_STACKED} effects go on a face at once.")
        choices = [
            Choice(catalog.named(pick.effect), face=pick.face, ignored=ignored).with_controls(pick.controls)
            for pick in picks
        ]
        settings = Settings(Sampling(seed=self.seed), strength=self.strength, faces=chosen or "all")
        return Editor.of(choices, replace(settings, faces="largest") if self.faces == "largest" else settings)
