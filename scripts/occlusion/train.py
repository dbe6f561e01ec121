"""Trains the network that finds what is in front of a face, and writes it into the package.

It needs `pip install onnx`, and selfie_segmentation.tflite from the MediaPipe 0.10.21 wheel, which tells
each person from the background so that things can also be put behind them.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from network import Network
from scenes import Scenes, Sitter
from torch.nn import functional

from dmf_core.frame import warp
from dmf_plugins.collection import find_portraits
from dmf_plugins.compact.training.loop import Budget, fit
from dmf_plugins.occlusion.window import MODEL, SIDE, SPAN, corners_of, moved, window_of
from dmf_plugins.shared.portraits import Portrait, split_by_person

ROOM = 1.25  # windows
BATCH, RATE = 24, 4e-3


def sitter_of(portrait: Portrait, segmenter: Interpreter) -> Sitter:
    side = round(ROOM * SIDE)
    to_photo = window_of(portrait.face, side, ROOM * SPAN)
    pixels, from_photo = warp(portrait.pixels, to_photo, (side, side)), cv2.invertAffineTransform(to_photo)
    enlarged = cv2.resize(pixels, (256, 256))[None] / np.float32(255)
    segmenter.set_tensor(segmenter.get_input_details()[0]["index"], enlarged)
    segmenter.invoke()
    person = cv2.resize(segmenter.get_tensor(segmenter.get_output_details()[0]["index"])[0], (side, side))
    mesh = moved(portrait.face.mesh, from_photo)
    person = cv2.fillConvexPoly((person * 3 - 1.5).clip(0, 1), cv2.convexHull(mesh.astype(np.int32)), (1,))
    corners = moved(corners_of(*portrait.pixels.shape[1::-1]), from_photo)
    return Sitter(np.dstack([pixels, cv2.convertScaleAbs(person, alpha=255)]), mesh, corners, portrait.skin)


def train(scenes: Scenes, budget: Budget, checkpoint: Path, output: Path) -> None:
    torch.manual_seed(0)
    network = Network().to(memory_format=torch.channels_last)
    losses, alarms = [], np.zeros(len(scenes.sitters))

    def loss() -> torch.Tensor:
        # Beards, tongues and hard light are rare, so faces that raise false alarms come up more often.
        chances = np.minimum(alarms, 10 * alarms.mean()) + 0.7 * alarms.mean() + 1e-9
        chosen = scenes.rng.choice(len(alarms), BATCH, p=chances / chances.sum())
        drawn = zip(*(scenes.draw(scenes.sitters[i]) for i in chosen), strict=True)
        inputs, cover, weight = (torch.from_numpy(np.stack(part)) for part in drawn)
        logits = functional.pixel_shuffle(network(inputs.permute(0, 3, 1, 2)), 2)[:, 0].float()
        value = functional.binary_cross_entropy_with_logits(logits, cover, weight)
        clear = (cover.amax((1, 2)) == 0).numpy()
        raised = ((logits > -1) & (weight == 1)).sum((1, 2)).numpy()
        alarms[chosen] += 0.3 * clear * (raised - alarms[chosen])
        losses.append(value.item())
        return value

    def report(_: str, done: float) -> None:
        if len(losses) == 250:
            print(f"{done:.0%}: loss {np.mean(losses):.4f}", flush=True)
            losses.clear()

    fit(network, loss, RATE, budget, checkpoint, report)
    torch.onnx.export(network, (torch.zeros(1, 4, SIDE, SIDE),), output, dynamo=False, opset_version=13)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces", type=Path, help="a folder of portraits")
    parser.add_argument("segmenter", help="selfie_segmentation.tflite")
    parser.add_argument("--steps", type=int, default=13_000)
    parser.add_argument("--checkpoint", type=Path, default=Path(".training/occlusion.pt"))
    parser.add_argument("--output", type=Path, default=MODEL)
    options = parser.parse_args()
    segmenter = Interpreter(options.segmenter)
    segmenter.allocate_tensors()
    portraits, _ = split_by_person(find_portraits(options.faces))
    scenes = Scenes([sitter_of(portrait, segmenter) for portrait in portraits], seed=options.steps)
    train(scenes, Budget(0, options.steps), options.checkpoint, options.output)


if __name__ == "__main__":
    main()
