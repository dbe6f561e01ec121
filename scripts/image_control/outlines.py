"""Outlines headwear and real hands with SAM 2, since no teacher knows them."""

import cv2
import numpy as np
import torch
from sitters import FACE, SIDE, Sitter
from transformers import Sam2Config, Sam2Model

from dmf_core.face import Face
from dmf_plugins.image_control.window import area_of

MODEL = "facebook/sam2.1-hiera-tiny"
INPUT_SIDE = 512  # half of what it was trained on: four times as fast, and finer than a sitter
MARGIN = 36  # of a sitter's pixels, which lie beyond the encoder's window
_ON_TOP = np.array([[0, -0.9, 0.3], [-0.3, -0.75, 0.3], [0.3, -0.75, 0.3], [0, -0.68, 0.05]])
_NOSE, _CHIN, _BROW = 4, 200, 9


class Outliner:
    def __init__(self) -> None:
        config = Sam2Config.from_pretrained(MODEL)
        config.prompt_encoder_config.image_size = INPUT_SIDE
        config.vision_config.backbone_feature_sizes = [[INPUT_SIDE // step] * 2 for step in (4, 8, 16)]
        self._model = Sam2Model.from_pretrained(MODEL, config=config).eval()

    def headwear(self, sitter: Sitter) -> np.ndarray:
        filmed = area_of(sitter.corners, SIDE)
        points = Face(sitter.mesh).pose.place(_ON_TOP)[:, :2]
        points = np.array([p for p in points if filmed[int(p[1]), int(p[0])]] or points[-1:])
        chest = sitter.mesh[_CHIN, :2] + (0, 0.6 * FACE)
        return self._outline(sitter, points, np.array([*sitter.mesh[[_NOSE, _CHIN, _BROW], :2], chest]))

    def hand(self, sitter: Sitter, points: np.ndarray) -> np.ndarray:
        return self._outline(sitter, points, sitter.mesh[[_BROW, 6], :2])

    @torch.inference_mode()
    def _outline(self, sitter: Sitter, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        inner = SIDE - 2 * MARGIN
        picture = sitter.pixels[MARGIN:-MARGIN, MARGIN:-MARGIN]
        picture = cv2.resize(picture, (INPUT_SIDE,) * 2, interpolation=cv2.INTER_CUBIC) / 255
        picture = (picture - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        points = (np.vstack([inside, outside]) - MARGIN) * INPUT_SIDE / inner
        logits = self._model(
            pixel_values=torch.tensor(picture).float().permute(2, 0, 1)[None],
            input_points=torch.tensor(points).float()[None, None],
            input_labels=torch.tensor([[[1] * len(inside) + [0] * len(outside)]]),
            multimask_output=False,
        ).pred_masks[0, 0, 0]
        logits = cv2.resize(logits.numpy(), (inner, inner), interpolation=cv2.INTER_CUBIC)
        return np.pad(cv2.convertScaleAbs((0.5 + logits / 4).clip(0, 1), alpha=255), MARGIN, "edge")
