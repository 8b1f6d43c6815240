"""Where models run and in what precision."""

import os
import shutil
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch
    from accelerate import Accelerator

_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # CUDA, ROCm, and either under WSL


def _may_have_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) or any(map(os.path.exists, _GPU_DRIVERS))


@dataclass(frozen=True)
class Runtime:
    """The device and precision to load models with, such as `Runtime("cpu", int8=True)`.

    `device_name` is "auto", "cpu", "cuda" or "mps". accelerate keeps one state for the process, so a
    process uses one device. `int8` applies on a CPU only, and is not for training.
    """

    device_name: str = "auto"
    int8: bool = False

    @property
    def accelerator(self) -> "Accelerator":
        from tkr_search.models.devices import open_accelerator

        return open_accelerator(self.device_name)

    @property
    def device(self) -> "torch.device":
        return self.accelerator.device

    @property
    def device_type(self) -> str:
        """The device's type, found without importing torch where there is plainly no GPU."""
        is_cpu = self.device_name == "cpu" or (self.device_name == "auto" and not _may_have_gpu())
        return "cpu" if is_cpu else self.device.type


DEFAULT_RUNTIME = Runtime()
