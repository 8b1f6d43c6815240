"""Choosing a device and its precision, through accelerate."""

import logging
import os
import re
from functools import cache

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from tkr_search.indexing.errors import TkrError

_log = logging.getLogger("tkr")


def has_kernels(capability: tuple[int, int], built_for: list[str]) -> bool:
    """Whether a torch that was built for those architectures runs on a card of that capability.

    CUDA runs a binary on later cards of the same major version, and PTX on any later card.
    """
    targets = [found for each in built_for if (found := re.fullmatch(r"(sm|compute)_(\d+)(\d)[a-z]?", each))]
    return not targets or any(
        (int(major), int(minor)) <= capability and (kind == "compute" or int(major) == capability[0])
        for kind, major, minor in (each.groups() for each in targets)
    )


def _unfit_card() -> str | None:
    if not torch.cuda.is_available():
        return None
    if has_kernels(torch.cuda.get_device_capability(), torch.cuda.get_arch_list()):
        return None
    return f"torch {torch.__version__} was not built for the {torch.cuda.get_device_name()}"


def choose_precision(cpu: bool) -> str:
    """Gives accelerate's mixed precision: the one asked for, or else the best for the device."""
    # `accelerate launch` exports "no" when it is told nothing, so there that is not taken as a wish.
    asked = os.environ.get("ACCELERATE_MIXED_PRECISION")
    is_launched = "ACCELERATE_DYNAMO_BACKEND" in os.environ
    if asked and not (asked == "no" and is_launched):
        return asked
    if cpu or not torch.cuda.is_available():
        return "no"
    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


@cache
def _accelerator(cpu: bool) -> Accelerator:
    # A batch without any concepts leaves part of the fusion unused.
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(cpu=cpu, mixed_precision=choose_precision(cpu), kwargs_handlers=[unused])


@cache
def wants_cpu(name: str) -> bool:
    """Whether a device's name stands for the CPU here. "auto" takes no accelerator but CUDA."""
    if name == "cpu":
        return True
    if not {"auto": True, "cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}.get(name):
        raise TkrError(f"There is no device {name!r} here; use --device auto or --device cpu.")
    if fault := _unfit_card():
        if name == "cuda":
            raise TkrError(f"{fault}; install a build that was, or use --device cpu.")
        _log.warning("%s, so the CPU is used.", fault)
    return bool(fault) or not (name == "mps" or torch.cuda.is_available())


def open_accelerator(name: str) -> Accelerator:
    """Gives the process's one accelerator, on the device of that name."""
    try:
        return _accelerator(wants_cpu(name))
    except ValueError as error:
        raise TkrError(
            f"Cannot use the device {name!r}; keep to one device in a process ({error})."
        ) from error
