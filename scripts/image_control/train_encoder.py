"""Trains the image-control model's encoder on what label.py wrote. It needs `pip install onnx`.

python scripts/image_control/train_encoder.py .training/labels --minutes 12 -o encoder.onnx

The weights are also kept beside the output, for --start-from. An interrupted run goes on from its checkpoint.
"""

import argparse
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import cv2
import numpy as np
import targets
import torch
from backdrops import backdrop
from encoder_network import Encoder
from replay import Replay
from scenes import Batch, Scenes, Stock
from sitters import Sitter, held_out, load_sitters
from torch.nn import functional

from dmf_plugins.authoring.optimizing import fit, training_device
from dmf_plugins.authoring.training_loop import Budget
from dmf_plugins.image_control.names import MATTES

IMPORTANCE = {"hair": 3, "person": 0.8, "skin": 0.7, "eyewear": 4, "headwear": 1, "front": 2.5}
# Each of the London set's people is there ten times, and the portraits of Congress are much alike.
# The webcam stills are most like real use.
SHARES = {"london": 0.3, "us_congress": 0.45, "webcam": 2}


def stock_of(sitters: list[Sitter], panoramas: list[np.ndarray], sprites: int) -> Stock:
    with_hands = [sitter for sitter in sitters if "front" in sitter.labels]
    with Pool() as pool:
        planes = pool.map(targets.planes_of, sitters)
        backdrops = pool.map(partial(_backdrop, panoramas), range(sprites))
        drawn = pool.starmap(targets.drawn_sprite, [(seed, seed % 3 > 0) for seed in range(sprites)])
        real = pool.starmap(
            targets.real_sprite, [(n, with_hands[n % len(with_hands)]) for n in range(sprites // 4)]
        )
    heads = np.array([targets.head_of(sitter) for sitter in sitters], np.float32)
    whole = np.array([_is_whole(each) for each in planes])

    def has(tag: str) -> np.ndarray:
        return np.array([tag in sitter.tags for sitter in sitters])

    lends = (heads[:, 0, 0] > 0.92) & ~has("poorly-outlined")
    chances = np.array([SHARES.get(Path(sitter.name).parent.name, 1) for sitter in sitters])
    arrays = (
        np.array(planes),
        np.array([targets.skin_of(sitter) for sitter in sitters], np.float32),
        heads,
        ~has("glasses") & ~has("hands") & (heads[:, 0, 0] > 0.65),
        *(
            np.cumsum(share, dtype=np.float32)
            for share in (chances, lends * has("headwear") * (0.3 + whole), lends & whole & ~has("headwear"))
        ),
        np.array(backdrops),
        np.array(drawn + real),
    )
    return Stock(*(torch.from_numpy(array).to(training_device()) for array in arrays))


def _is_whole(planes: np.ndarray) -> bool:
    """Whether the photo's edge cuts off nothing above the eyes."""
    upper = planes[:, : planes.shape[1] // 2]
    return not (upper[4] > 128)[upper[targets.FILMED] == 0].any()


def _backdrop(panoramas: list[np.ndarray], seed: int) -> np.ndarray:
    return backdrop(np.random.default_rng(seed), panoramas).transpose(2, 0, 1)


def train(encoder: Encoder, draw: Callable[[], Batch], rate: float, budget: Budget, checkpoint: Path) -> int:
    device = training_device()
    importance, errors = (
        torch.tensor([IMPORTANCE[name] for name in MATTES], device=device),
        torch.zeros(6, device=device),
    )
    reported = [0.0]

    def loss() -> torch.Tensor:
        with torch.autocast(device.type, enabled=False):
            planes, mattes, weights = draw()
        logits = encoder.of_normalized(planes.contiguous(memory_format=torch.channels_last)).float()
        each = functional.binary_cross_entropy_with_logits(logits, mattes, weights, reduction="none")
        each = each.mean((0, 2, 3)).view(-1, 4).mean(1)
        errors.lerp_(each.detach(), 0.01)
        return (each * importance).sum()

    def report(_: str, done: float) -> None:
        if done >= reported[0] + 0.1:
            reported[0] += 0.1
            print(f"{done:.0%}", *(f"{name} {error:.4f}" for name, error in zip(MATTES, errors, strict=True)))

    return fit(encoder, loss, rate, budget, checkpoint, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--output", "-o", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=12)
    parser.add_argument("--rate", type=float, default=6e-3)
    parser.add_argument("--sprites", type=int, default=3000, help="how many hands, things and backdrops")
    parser.add_argument("--start-from", type=Path, help="the .pt file of an earlier run")
    options = parser.parse_args()
    cv2.setNumThreads(1)  # its threads would hang the forked workers
    sitters = [sitter for sitter in load_sitters(options.labels / "sitters.pkl") if not held_out(sitter)]
    stock = stock_of(sitters, targets.read_panoramas(options.labels), options.sprites)
    scenes = Scenes(stock, 64) if stock.planes.is_cuda else Replay(Scenes(stock, 1).draw)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    encoder = Encoder().to(training_device(), memory_format=torch.channels_last)
    if options.start_from:
        encoder.load_state_dict(torch.load(options.start_from))
    checkpoint = options.output.with_suffix(".checkpoint")
    steps = train(encoder, scenes.draw, options.rate, Budget(options.minutes), checkpoint)
    torch.save(encoder.cpu().state_dict(), options.output.with_suffix(".pt"))
    encoder.export(options.output)
    checkpoint.unlink()
    print(f"Wrote {options.output} after {steps} steps on {len(sitters)} photos.")


if __name__ == "__main__":
    main()
