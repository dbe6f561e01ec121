"""Where, and how precisely, torch runs a model."""

import torch

from dmf_core import DmfError


def pick_device(name: str) -> torch.device:
    """`auto` takes CUDA or Apple silicon when there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    present = ["cpu"]
    if accelerator:
        present += [
            accelerator.type,
            *(f"{accelerator.type}:{i}" for i in range(torch.accelerator.device_count())),
        ]
    if name not in present:
        raise DmfError(f"There is no device {name!r} here. Choose from: auto, {', '.join(present)}.")
    return torch.device(name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it; emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        native = native and torch.ops.mkldnn._is_mkldnn_bf16_supported()  # ONEDNN_MAX_CPU_ISA may forbid it
    return torch.bfloat16 if native else torch.float32


def inference_dtype(device: torch.device) -> torch.dtype:
    """Every GPU has half precision of one kind; only training needs bf16's range."""
    dtype = fast_dtype(device)
    return torch.float16 if device.type != "cpu" and dtype == torch.float32 else dtype
