"""Saving and loading a trained model's weights.

A model is a module whose `encoder` is a Hugging Face model. The weights file holds all its other parameters,
and the encoder's LoRA adapter if it has one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from tkr_search.indexing.errors import TkrError
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.saved import MANIFEST, WEIGHTS, SavedModel, write_manifest

_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"
LORA_SCALE = 2.0


@contextmanager
def _readable(saved: SavedModel) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError, KeyError, AttributeError, RuntimeError) as error:
        raise TkrError(
            f"{saved.folder / WEIGHTS} is damaged or does not fit {saved.encoder}; copy or train it again."
        ) from error


def adapter_rank(saved: SavedModel) -> int:
    """Gives the rank of the model's LoRA adapter, or 0 if the encoder itself was trained."""
    with _readable(saved):
        weights = load_file(saved.folder / WEIGHTS)
    return next((len(tensor) for name, tensor in weights.items() if name.endswith(_DOWN)), 0)


def load_weights(saved: SavedModel, model: nn.Module) -> None:
    """Loads saved weights into a model. If its encoder has no adapter, a saved one is folded into it."""
    with _readable(saved):
        weights = {name: tensor.float() for name, tensor in load_file(saved.folder / WEIGHTS).items()}
        folded = weights.keys() - model.state_dict().keys()
        with torch.no_grad():
            for layer in [name.removesuffix(_DOWN) for name in folded if name.endswith(_DOWN)]:
                up, down = weights.pop(layer + _UP), weights.pop(layer + _DOWN)
                model.get_parameter(f"{layer}.weight").addmm_(up, down, alpha=LORA_SCALE)
        missing, unexpected = model.load_state_dict(weights, strict=False)
        if unexpected or any(not name.startswith("encoder.") for name in missing):
            raise KeyError("other layers")


def save_model(
    folder: Path,
    kind: str,
    model: Any,
    encoder_name: str,
    settings: dict[str, Any],
    training: Any,
) -> None:
    """Saves a model with its adapter, or with its whole encoder if it has none."""
    state = model.state_dict()
    own = {name: tensor for name, tensor in state.items() if not name.startswith("encoder.")}
    adapter = {name: tensor for name, tensor in state.items() if name.endswith((_DOWN, _UP))}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).unlink(missing_ok=True)
    base = None
    if adapter:
        base = str(Path(encoder_name).resolve()) if Path(encoder_name).is_dir() else encoder_name
    else:
        model.encoder.save_pretrained(folder / "encoder")
        load_tokenizer(encoder_name).save_pretrained(folder / "encoder")
    save_file(
        {name: tensor.half().contiguous().cpu() for name, tensor in (own | adapter).items()}, folder / WEIGHTS
    )
    write_manifest(folder, kind, base, settings, training)


def save_transformers_model(
    folder: Path, kind: str, model: Any, tokenizer: Any, training: Any, settings: dict[str, Any] | None = None
) -> None:
    """Saves an ordinary Hugging Face folder, with tkr.json beside its files."""
    (folder / MANIFEST).unlink(missing_ok=True)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    write_manifest(folder, kind, None, settings or {}, training)
