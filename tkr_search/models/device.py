"""The device that models run on, through accelerate."""

import os
from functools import cache

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from indexing.errors import TkrError


@cache
def _accelerator(cpu: bool) -> Accelerator:
    precision = "no"
    if not cpu and torch.cuda.is_available():
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    precision = os.environ.get("ACCELERATE_MIXED_PRECISION") or precision
    # A batch without any concepts leaves part of the fusion unused.
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=cpu, mixed_precision=precision, kwargs_handlers=[unused])


def accelerator_for(device: str = "auto") -> Accelerator:
    """accelerate keeps one state for the process, so a process uses one device."""
    available = {
        "auto": True,
        "cpu": True,
        "cuda": torch.cuda.is_available(),
        "mps": torch.mps.is_available(),
    }
    if not available.get(device):
        raise TkrError(f"There is no device {device!r} here; use --device auto or --device cpu.")
    cpu = device == "cpu" or not torch.accelerator.is_available()
    try:
        return _accelerator(cpu)
    except ValueError as error:
        raise TkrError(
            f"Cannot use the device {device!r}; keep to one device in a process ({error})."
        ) from error
