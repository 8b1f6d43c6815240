"""A trained model on disk: tkr.json, weights.safetensors, and encoder/ if the encoder itself was trained.

A model here is a module whose `encoder` is a Hugging Face model. The weights file holds all its other
parameters, and the encoder's LoRA adapter if it has one.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from tkr_search.indexing.errors import TkrError

FORMAT_VERSION = 2  # 1 lacked the reader's setting `concept_answers`, whose default reads it rightly
MANIFEST = "tkr.json"
WEIGHTS = "weights.safetensors"
SHIPPED = Path(__file__).parent.parent / "weights"
_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"
LORA_SCALE = 2.0


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    encoder: str
    settings: dict[str, Any] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()  # the prefixes of layers that keep their first weights

    @property
    def adapter_rank(self) -> int:
        """0 if the encoder itself was trained."""
        with self._readable():
            weights = load_file(self.folder / WEIGHTS)
        return next((len(tensor) for name, tensor in weights.items() if name.endswith(_DOWN)), 0)

    def load_into(self, model: nn.Module) -> None:
        """Folds the adapter into an encoder that has none, which then runs at full speed."""
        with self._readable():
            weights = {
                name: tensor.float()
                for name, tensor in load_file(self.folder / WEIGHTS).items()
                if not name.startswith(self.left_out)
            }
            folded = weights.keys() - model.state_dict().keys()
            with torch.no_grad():
                for layer in [name.removesuffix(_DOWN) for name in folded if name.endswith(_DOWN)]:
                    up, down = weights.pop(layer + _UP), weights.pop(layer + _DOWN)
                    model.get_parameter(f"{layer}.weight").addmm_(up, down, alpha=LORA_SCALE)
            missing, unexpected = model.load_state_dict(weights, strict=False)
            if unexpected or any(not name.startswith(("encoder.", *self.left_out)) for name in missing):
                raise KeyError("other layers")

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except (OSError, SafetensorError, KeyError, AttributeError, RuntimeError) as error:
            raise TkrError(
                f"{self.folder / WEIGHTS} is damaged or does not fit {self.encoder}; copy or train it again."
            ) from error


def reader_folder(name: str | Path) -> str:
    return str(SHIPPED / "reader" if name == "default" else name)


def is_saved_model(folder: str | Path) -> bool:
    return (Path(folder) / MANIFEST).is_file()


def open_saved(folder: str | Path, kind: str) -> SavedModel:
    folder = Path(folder)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise TkrError(
                f"{folder} has model format {manifest['format_version']}, newer than this release reads "
                f"({FORMAT_VERSION}); upgrade tkr-search."
            )
        if manifest["kind"] != kind:
            raise TkrError(
                f"{folder} holds a model of kind {manifest['kind']}; give one from `tkr train {kind}`."
            )
        return SavedModel(folder, manifest["encoder"] or str(folder / "encoder"), manifest["settings"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TkrError(
            f"{folder} has no readable {MANIFEST}; give a folder from `tkr train {kind}`."
        ) from error


def save_model(
    folder: Path,
    kind: str,
    model: Any,
    tokenizer: Any,
    encoder_name: str,
    settings: dict[str, Any],
    training: Any,
) -> None:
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
        tokenizer.save_pretrained(folder / "encoder")
    save_file(
        {name: tensor.half().contiguous().cpu() for name, tensor in (own | adapter).items()}, folder / WEIGHTS
    )
    _write_manifest(folder, kind, base, settings, training)


def save_transformers_model(folder: Path, kind: str, model: Any, tokenizer: Any, training: Any) -> None:
    """An ordinary Hugging Face folder, with tkr.json beside its files."""
    (folder / MANIFEST).unlink(missing_ok=True)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    _write_manifest(folder, kind, None, {}, training)


def _write_manifest(
    folder: Path, kind: str, base: str | None, settings: dict[str, Any], training: Any
) -> None:
    manifest = {"format_version": FORMAT_VERSION, "kind": kind, "encoder": base, "settings": settings}
    (folder / MANIFEST).write_text(json.dumps({**manifest, "training": training}, indent=2) + "\n")
