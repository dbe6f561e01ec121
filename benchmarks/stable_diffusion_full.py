"""Time and memory of Stable Diffusion 1.x at full size. The weights are random, which changes neither.

python benchmarks/stable_diffusion_full.py [--steps 5] [--frames 1] [--size 256] [--device auto]
"""

import argparse
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from diffusers import DDIMScheduler, StableDiffusionInstructPix2PixPipeline
from PIL import Image
from stable_diffusion_models import FULL, random_pipeline

from dmf_core import Sampling
from dmf_core.effects.choice import Choice
from dmf_core.interfaces import View
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.publishing.scaffold import create_project
from dmf_plugins.shared.torch_devices import fast_dtype, pick_device
from dmf_plugins.stable_diffusion.backbone import StableDiffusionBackbone
from dmf_plugins.stable_diffusion.importing import import_lora
from dmf_plugins.stable_diffusion.lora import Factors, Lora
from dmf_plugins.stable_diffusion.training.adapter import LAYERS, RANK
from dmf_plugins.stable_diffusion.training.base import widen

PAPER = Sampling.preset("paper")


def instruct_pix2pix_seconds(steps=30, *, measured_steps=2, size=256, device="auto", clock=time.perf_counter):
    """Seconds for one frame through diffusers' InstructPix2Pix pipeline, with its usual guidance.

    Runs of one and of `measured_steps` steps are timed, and the line through them is read at `steps`.
    """
    device = pick_device(device)
    parts = _full_size(device).to(device).components
    widen(parts["unet"])
    parts["scheduler"] = DDIMScheduler.from_config(parts["scheduler"].config)
    pipeline = StableDiffusionInstructPix2PixPipeline(**parts, requires_safety_checker=False)
    pipeline.set_progress_bar_config(disable=True)

    def run(count):
        return _timed(clock, lambda: pipeline("add fire", Image.fromarray(_crop(size)), count))

    run(1)
    one, several = run(1), run(measured_steps)
    return one + (several - one) * (steps - 1) / (measured_steps - 1)


def _full_size(device):
    torch.set_default_dtype(fast_dtype(device) if device.type == "cpu" else torch.float16)
    try:
        return random_pipeline(FULL)
    finally:
        torch.set_default_dtype(torch.float32)


def _crop(size):
    return np.random.default_rng(0).integers(256, size=(size, size, 3), dtype=np.uint8)


def _timed(clock, work):
    started = clock()
    work()
    return clock() - started


def _write_models(folder, device, size):
    pipeline = _full_size(device)
    pipeline.save_pretrained(folder / "model")
    layers = {}
    for name, layer in pipeline.unet.named_modules():
        if name.endswith(tuple(f".{end}" for end in LAYERS)):
            outputs, inputs, *kernel = layer.weight.shape
            layers[name] = Factors(
                torch.randn(RANK, inputs, *kernel) / 99, torch.randn(outputs, RANK, *kernel) / 99
            )
    Lora("", {"unet": layers}, "sks", size).save(lora := folder / "lora.safetensors")
    widen(pipeline.unet)
    pipeline.unet.save_pretrained(folder / "image-model" / "unet")
    print(f"UNet: {pipeline.unet.num_parameters():,} weights. LoRA: {lora.stat().st_size:,} bytes.")
    return import_lora(create_project("random", folder), lora, "sks", size=size)


def _passes(sampling):
    return 2 * sampling.steps - sampling.image_steps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5, help="to measure; 2 or more")
    parser.add_argument("--frames", type=int, default=1, help="in a batch")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    device = pick_device(options.device)
    clock, unit = (
        (time.process_time, "CPU seconds") if device.type == "cpu" else (time.perf_counter, "seconds")
    )
    views = [View(_crop(options.size), np.zeros(4), (0, 0, 0), 0)] * options.frames
    with TemporaryDirectory() as scratch:
        effect = _write_models(folder := Path(scratch), device, options.size)
        backbone = StableDiffusionBackbone(options.device, folder / "model", folder / "image-model")

        def run(sampling):
            loaded = LoadedEffect(Choice(effect), backbone, sampling)
            return _timed(clock, lambda: loaded.draw_batch(views)) / len(views)

        short, long = (Sampling.preset("paper", steps=steps) for steps in (1, options.steps))
        _, one, several = run(short), run(short), run(long)
        dtype, backbone = backbone.model.unet.dtype, None
    each = (several - one) / (_passes(long) - _passes(short))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    threads = torch.get_num_threads()
    print(f"{device}, {dtype}, {threads} threads, {len(views)} frames at {options.size}; {unit}:")
    print(f"  a frame: {one:.2f} at 1 step, {several:.2f} at {long.steps}; one pass of a UNet: {each:.3f}")
    print(f"  a frame at 50 steps, from those: {one + each * (_passes(PAPER) - _passes(short)):.1f}")
    print(f"  peak memory: {peak / 1e9:.1f} GB")
    if device.type == "cuda":
        print(f"  peak GPU memory: {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")
    seconds = instruct_pix2pix_seconds(size=options.size, device=options.device, clock=clock)
    print(f"  a frame through diffusers' InstructPix2Pix at 30 steps, from 1 and 2: {seconds:.1f}")


if __name__ == "__main__":
    main()
