"""Captions for a dataset's prompts."""

from dmf_core import DmfError
from dmf_core.frame import Pixels
from dmf_plugins.shared.extras import need_extra

DEFAULT_BLIP = "Salesforce/blip-image-captioning-base"


class PlainCaptioner:
    def __init__(self, model: str | None = None) -> None:
        if model:
            raise DmfError("The plain captioner takes no model. For BLIP, add: --captioner blip")

    def caption(self, picture: Pixels) -> str:
        return "a photo of a person"


class BlipCaptioner:
    def __init__(self, model: str | None = None) -> None:
        need_extra("author", "BLIP", "transformers")
        from transformers import BlipForConditionalGeneration, BlipProcessor

        from dmf_plugins.shared.torch_devices import pick_device

        name = model or DEFAULT_BLIP
        try:
            self._processor = BlipProcessor.from_pretrained(name)
            self._model = BlipForConditionalGeneration.from_pretrained(name).to(pick_device("auto"))
        except (OSError, ValueError) as error:
            raise DmfError(f"Cannot load the BLIP model {name}: {str(error).splitlines()[0]}") from error

    def caption(self, picture: Pixels) -> str:
        inputs = self._processor(images=picture, return_tensors="pt").to(self._model.device)
        [tokens] = self._model.generate(**inputs, max_new_tokens=30)
        return self._processor.decode(tokens, skip_special_tokens=True).strip()
