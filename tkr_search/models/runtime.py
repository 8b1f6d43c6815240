"""Where models run and in what precision, through accelerate."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import nn

from tkr_search.indexing.errors import TkrError
from tkr_search.models.int8 import in_int8


@cache
def _accelerator(cpu: bool) -> Accelerator:
    precision = "no"
    if not cpu and torch.cuda.is_available():
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    precision = os.environ.get("ACCELERATE_MIXED_PRECISION") or precision
    # A batch without any concepts leaves part of the fusion unused.
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=cpu, mixed_precision=precision, kwargs_handlers=[unused])


@dataclass(frozen=True)
class Runtime:
    """What every model is given when it loads, such as `Runtime("cpu", int8=True)`.

    `device_name` is "auto", "cpu", "cuda" or "mps". accelerate keeps one state for the process, so a
    process uses one device. `int8` applies on a CPU only, and is not for training.
    """

    device_name: str = "auto"
    int8: bool = False

    @property
    def accelerator(self) -> Accelerator:
        is_available = {
            "auto": True,
            "cpu": True,
            "cuda": torch.cuda.is_available(),
            "mps": torch.mps.is_available(),
        }
        if not is_available.get(self.device_name):
            raise TkrError(
                f"There is no device {self.device_name!r} here; use --device auto or --device cpu."
            )
        try:
            return _accelerator(self.device_name == "cpu" or not torch.accelerator.is_available())
        except ValueError as error:
            raise TkrError(
                f"Cannot use the device {self.device_name!r}; keep to one device in a process ({error})."
            ) from error

    @property
    def device(self) -> torch.device:
        return self.accelerator.device

    def for_inference(self, encoder: Any, tokenizer: Any) -> nn.Module:
        """The encoder on the device and in this precision. Its weights must be final."""
        encoder = encoder.to(self.device).eval()
        return in_int8(encoder, tokenizer) if self.int8 else encoder


DEFAULT_RUNTIME = Runtime()
