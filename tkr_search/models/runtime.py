"""Where models run and in what precision. On a CPU, a model that was converted before needs no torch."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tkr_search.models.protocol import Blueprint, Model

if TYPE_CHECKING:
    import torch
    from accelerate import Accelerator

_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # CUDA, ROCm, and either under WSL


def _may_have_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) or any(map(os.path.exists, _GPU_DRIVERS))


@dataclass(frozen=True)
class Runtime:
    """What every model is given when it loads, such as `Runtime("cpu", int8=True)`.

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
        is_cpu = self.device_name == "cpu" or (self.device_name == "auto" and not _may_have_gpu())
        return "cpu" if is_cpu else self.device.type

    def load(self, blueprint: Blueprint) -> Model:
        """In 8 bits if that is wanted, the device is a CPU and the encoder is like BERT; else on torch."""
        from tkr_search.models import graph_cache

        in_int8 = self.int8 and self.device_type == "cpu"
        if in_int8 and (graph := graph_cache.cached(blueprint)):
            return graph
        from tkr_search.models.exporting import export
        from tkr_search.models.hub import load_tokenizer
        from tkr_search.models.int8 import is_bert_like
        from tkr_search.models.on_torch import TorchModel

        model = TorchModel(blueprint.network(), blueprint.encoder, self)
        if not (in_int8 and is_bert_like(model.network.encoder.config)):
            return model

        def write(folder: Path) -> None:
            model.tokenizer.save(folder)
            export(
                model.network, load_tokenizer(blueprint.encoder), blueprint.sample(model.tokenizer), folder
            )

        return graph_cache.store(blueprint, write)


DEFAULT_RUNTIME = Runtime()
