"""A trained model on disk: tkr.json, weights.safetensors, and encoder/ if the encoder itself was trained."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError

FORMAT_VERSION = 2  # 1 lacked the reader's setting `concept_answers`, whose default reads it rightly
MANIFEST = "tkr.json"
WEIGHTS = "weights.safetensors"
SHIPPED = Path(__file__).parent.parent / "weights"


@dataclass(frozen=True)
class SavedModel:
    """A trained model's folder, the name or folder of its encoder, and its settings."""

    folder: Path
    encoder: str
    settings: dict[str, Any] = field(default_factory=dict)


def reader_folder(name: str | Path) -> str:
    """Gives the shipped reader's folder for "default", and any other name as it is."""
    return str(SHIPPED / "reader" if name == "default" else name)


def is_saved_model(folder: str | Path) -> bool:
    return (Path(folder) / MANIFEST).is_file()


def open_saved(folder: str | Path, kind: str) -> SavedModel:
    """Reads a folder's tkr.json, and refuses a model of another kind or a newer format."""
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


def write_manifest(
    folder: Path, kind: str, base: str | None, settings: dict[str, Any], training: Any
) -> None:
    manifest = {"format_version": FORMAT_VERSION, "kind": kind, "encoder": base, "settings": settings}
    (folder / MANIFEST).write_text(json.dumps({**manifest, "training": training}, indent=2) + "\n")
